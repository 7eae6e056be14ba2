/* From a script, an executable or a command line to the exact words that will run. */
#pragma once

#include "base/error.h"
#include "run/plan/language.h"

typedef struct {
    char **words;      /* the first is an absolute path */
    char *file;        /* the script or executable that the user named, as an absolute path */
    char *lead_folder; /* must lead the benchmark's PATH; NULL if the standard one does */
    const Language *language;
    bool uses_given_interpreter;
} Program;

typedef struct {
    const char *search_path; /* the caller's PATH */
    const char *folder;      /* that relative paths start from; NULL for the current one */
    char **interpreter;      /* the user's choice, or NULL */
} ProgramLookup;

Program *program_for_file(const char *path, char *const *arguments, const ProgramLookup *lookup,
                          GError **error);
Program *program_for_command(char *const *words, const ProgramLookup *lookup, GError **error);
/* Stands in for a program that cannot be found yet. `file` is NULL for a command. */
Program *program_placeholder(const char *file, char *const *words, const ProgramLookup *lookup);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)
