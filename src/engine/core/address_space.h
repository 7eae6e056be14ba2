/*
 * Keeps what the program finds in its address space the same from run to run, and as cachegrind's.
 */
#pragma once

/* To be called before the program maps anything. */
void address_space_init(void);

/* The bytes that AT_RANDOM points to. */
enum { ADDRESS_SPACE_RANDOM_SIZE = 16 };
void *address_space_random_bytes(void);

/* Sets what AT_EXECFN points to. */
void address_space_set_program_path(const char *path);

/* The real path of the program, or of a script's interpreter. */
const char *address_space_program(void);
