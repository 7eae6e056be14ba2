/* Gives each distinct string a small number. Profiles repeat long names millions of times. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

/* The empty string is always number 0. */
typedef uint32_t StringId;

typedef struct StringPool StringPool;

StringPool *string_pool_new(void);
void string_pool_free(StringPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StringPool, string_pool_free)

StringId string_pool_add(StringPool *pool, Slice text);

/* For a pool that nothing more is added to, as the new text cannot be looked up. */
void string_pool_rename(StringPool *pool, StringId id, const char *text);

/* Valid for the life of the pool. */
const char *string_pool_text(const StringPool *pool, StringId id);
Slice string_pool_slice(const StringPool *pool, StringId id);

size_t string_pool_count(const StringPool *pool);

/* A GHashFunc, several times as fast as g_str_hash on a path or a command. */
guint string_hash(const void *text);
