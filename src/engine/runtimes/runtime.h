/* What the engine knows of one interpreter, language, library or benchmark framework. */
#pragma once

#include "engine/profile/follower.h"

/* Each is called in every program, and finds out for itself whether the program is one of its. */
typedef struct {
    /* Before the program is loaded, to watch for its functions. All the rest may be NULL. */
    void (*init)(void);

    /* Before the first instruction. */
    void (*start)(void);

    /* Before a system call. Returns the path of a file for it to open instead, or NULL. */
    const char *(*find_substitute)(const SystemCall *call);

    /* After one that has succeeded. */
    void (*after_system_call)(const SystemCall *call);

    const StackFollower *follower;
} Runtime;

#define RUNTIME(name) extern const Runtime name##_runtime;
#include "engine/runtimes/runtimes.def"
#undef RUNTIME

/* Each of these calls all runtimes. */
void runtimes_init(void);
void runtimes_start(void);
const char *runtimes_find_substitute(const SystemCall *call);
void runtimes_after_system_call(const SystemCall *call);

/* The first that is prepared to follow the program, with its key; or NULL. */
const StackFollower *runtimes_find_follower(uint64_t *key);
