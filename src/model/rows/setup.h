/*
 * The column `setup`: what a row was measured with, beyond its other columns. It is packed as
 * "cpu=avx2 seed=1", sorted by name, with any space or '%' in a value written as %XX.
 */
#pragma once

#include "base/slice.h"

#define SETUP_BUILD "build" /* of the interpreter */
#define SETUP_OPTIONS "interpreter_options"
#define SETUP_LIBC_BUILD "libc_build"
#define SETUP_REQUESTS "requests"     /* only in the row of the whole run */
#define SETUP_ITERATIONS "iterations" /* of a framework's benchmark */
#define SETUP_PARAMETER "parameter."  /* and the name of a numeric one of the suite */
#define SETUP_CPU "cpu"
#define SETUP_PROCESSORS "processors" /* only if threads ran */
#define SETUP_PHP_EXTENSIONS "php_extensions"
#define SETUP_PHP_INI "php_ini"  /* a hash of all settings */
#define SETUP_PHP_SETTING "php." /* and the name of one */

#define SETUP_HTTP_STATUS "http_status"         /* of the requests */
#define SETUP_PYTHON_COMPILED "python_compiled" /* a module that it compiled within the run */

/* "off" or a number. Rows of 2.0 that took random bytes have PRIVATE_SEED and a hash. */
#define SETUP_SEED "seed"
#define PRIVATE_SEED "private-"

/* Only if it took random bytes that were not fixed. The code decides that, so it is no difference.
 */
#define SETUP_RANDOM "random"

#define SETUP_FOLDER "folder"
#define SETUP_CHECKOUT_LENGTH "checkout_length" /* of the path at which a revision ran */
#define SETUP_PROGRAM_FOLDER "program_folder"
#define SETUP_HOME "home"
#define SETUP_PROBE_FOLDER "probe_folder"

typedef GTree Setup; /* from name to value */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, g_tree_unref)

/* `packed` may be "". */
Setup *setup_unpack(const char *packed);
char *setup_pack(Setup *setup);

void setup_set(Setup *setup, const char *name, const char *value);

/* "h" and eight hexadecimal digits. */
void setup_set_hash(Setup *setup, const char *name, Slice bytes);

bool setup_has(const char *packed, const char *name);

/* "" if there is none. */
const char *setup_get(Setup *setup, const char *name);
