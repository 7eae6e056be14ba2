/* What is known of each 4 KiB page of the program. */
#pragma once

#include "engine/core/core.h"

/* Above PAGE_PRIVATE, the rest is the number of its holder. */
typedef uint32_t PageState;
enum { PAGE_UNTOUCHED, PAGE_TOUCHED, PAGE_PRIVATE };

void page_table_init(void);

/* NULL once the touched pages are spread over 128 GiB. */
PageState *page_table_add(uint64_t page);

/* Makes them untouched, and shows the state that each had to `release`. */
void page_table_clear(uint64_t first, uint64_t count, void (*release)(PageState state));

/* The pages at `to` must be untouched, and those at `from` are afterwards. */
void page_table_move(uint64_t from, uint64_t to, uint64_t count);

/* Valgrind does not know which mappings are shared. */
void page_table_set_shared(uint64_t first, uint64_t count, bool is_shared);
bool page_table_is_shared(uint64_t page);
