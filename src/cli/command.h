/*
 * Describes a command and its options as data. The help, the manual and the completions are made
 * from it.
 */
#pragma once

#include "model/settings.h"
#include "run/process/interrupt.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_ERROR = 2,
    EXIT_BENCHMARK_FAILED = 3,
    EXIT_CODE_COUNT
} ExitCode;

typedef struct {
    SettingKey key;
    char letter;       /* 0 if it has no short form */
    const char *value; /* what to call its value, with '|' between fixed choices; NULL for a flag */
    const char *help;
} Option;

typedef struct {
    Settings *settings;
    char *const *words; /* as typed, from the command's name on */
    char **operands;
    char **trailing; /* what follows "--", for a command that takes a program's arguments */
    Interrupt *interrupt;
} Arguments;

enum { OPTION_GROUP_LIMIT = 9 };

typedef struct {
    const char *name;
    const char *summary;
    const char *usage; /* one line for each form, without the command's name */
    const char *description;
    const Option *options[OPTION_GROUP_LIMIT]; /* each ends in an option with no key */
    unsigned least_operands;
    unsigned most_operands; /* 0 for no limit */
    bool takes_trailing;
    /* Returns EXIT_ERROR whenever it sets the error, which main then prints. */
    ExitCode (*run)(const Arguments *arguments, GError **error);
} Command;

/* Ends in NULL. */
extern const Command *const commands[];

extern const char program_description[];
extern const char *const exit_code_meanings[EXIT_CODE_COUNT];
