/* Ranges of addresses, which may nest, and a search for the innermost one. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t start, end;
    uint32_t item;  /* the owner's; of two equal ranges, the one with the higher is inside */
    uint32_t outer; /* the index of the range around it, plus 1 */
} AddressRange;

GArray *address_ranges_new(void);
void address_ranges_add(GArray *ranges, uint64_t start, uint64_t end, size_t item);

/* To be called before a search. */
void address_ranges_sort(GArray *ranges);

/* NULL if none holds the address. */
const AddressRange *address_ranges_find(const GArray *ranges, uint64_t address);
