/* Stops a thread of a running process for a moment, and unwinds its stack with libdw. */
#pragma once

#include "run/profile/code_map.h"

#include <sys/types.h>

typedef struct {
    CodeMapping mapping;
    uint64_t address;
} CodePlace;

typedef struct StackReader StackReader;

StackReader *stack_reader_new(pid_t process, CodeMap *code);
void stack_reader_free(void *data);

/* An array of CodePlace, innermost first. NULL if the thread has ended or may not be traced. */
GArray *stack_reader_read(StackReader *reader, pid_t thread);
