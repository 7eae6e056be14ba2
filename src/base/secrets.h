/* Keeps passwords and tokens in a command line out of what benchcli writes. */
#pragma once

/*
 * Replaces the value of each secret-looking option, assignment or header, and each password in a
 * URL, with "***" and four hex digits. They tell values apart, and are too few to rebuild one from.
 * Text that has been masked stays as it is.
 */
char *secrets_mask(const char *text);
