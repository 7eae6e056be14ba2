/* Keeps passwords and tokens out of what benchcli writes. */
#pragma once

#include "base/slice.h"

/*
 * Replaces each secret that a label, a place or a prefix gives away with "***" and four hex digits.
 * They tell values apart, and are too few to rebuild one from. Text that has been masked stays as
 * it is.
 */
char *secrets_mask(const char *text);

/* The secret values that a program was given, and may print with no label. */
typedef GPtrArray Secrets;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Secrets, g_ptr_array_unref)

Secrets *secrets_new(void);

/* Adds what secrets_mask finds in a shell's command line. */
void secrets_add_command(Secrets *secrets, const char *command);

/* Adds the values of variables that are named like secrets, and the secrets within the others. */
void secrets_add_environment(Secrets *secrets, char *const *environment);

/* How far secrets_quote looks to each side of a part. */
enum { SECRETS_CONTEXT_BYTES = 4096 };

/*
 * A `part` of `output`, with a mask for each of the secrets and for each long piece of one, also
 * where it runs on beyond the part.
 */
GString *secrets_quote(const Secrets *secrets, Slice output, Slice part);
