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

/* "off", a number, or PRIVATE_SEED and a hash. The last only if the benchmark used the seed. */
#define SETUP_SEED "seed"
#define PRIVATE_SEED "private-"

/* Paths that the benchmark saw as they really are. */
#define SETUP_FOLDER "folder"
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

/* "" if there is none. */
const char *setup_get(Setup *setup, const char *name);
