/* The engine's command line. Only benchcli writes it. */
#pragma once

#include "engine/core/chacha.h"
#include "engine/core/core.h"
#include "engine/core/geometry.h"

#define PROGRAM_NAME_OPTION "--engine-program-name="

/* Whether only a framework's timed work counts, and if so how the program starts. */
typedef enum { TIMER_NONE, TIMER_STOPPED, TIMER_RUNNING } TimerOption;

/* Which random bytes are the same in every run. */
typedef enum { RANDOM_SYSTEM, RANDOM_HASH_SEEDS, RANDOM_SEEDED } RandomOption;

typedef struct {
    Geometry instructions, data, last_level;
    const char *log;          /* where messages go */
    const char *translations; /* the folder of kept translations, or NULL */
    Int open_files;           /* the soft limit */
    const char *scratch;      /* the run's private folder, or NULL if benchcli answers nothing */
    RandomOption random;
    ChachaKey random_key;
    uint64_t random_stream;
    uint64_t signal_mask; /* the signals that the program starts with blocked */
    TimerOption timer;
    int64_t iterations;    /* to impose on Google Benchmark, or 0 */
    const char *benchmark; /* that counts: Go's name, or Google Benchmark's place from 1 */
    bool splits_requests;  /* each of PHP's is a phase */
    bool wants_phases;
    bool wants_profile, wants_data;
    bool wants_c_functions; /* an interpreter's own in the profile, and not its script's */
    bool measures_waiting, measures_locks;
    bool only_checks;    /* the options, and runs nothing */
    bool is_portable;    /* use no vector instructions */
    const char *backend; /* its name, or NULL for the fastest */
} Options;

extern Options options;

void options_register(void);

/* Ends the process if they are incomplete, or valgrind's own do not suit the engine. */
void options_check(void);

/* The value of the option that starts with `name`, or NULL. It works before they are read. */
const char *options_find(const char *name);

/* Sets an option for the engine of the next program, after an exec. */
void options_pass_on(const char *name, const char *value);
void options_pass_on_number(const char *name, uint64_t value);

/* Steps through the values of an option that may be repeated. `*position` starts at 0. */
const char *options_next(const char *name, Word *position);
