/* Each finder adds the benchmarks of one kind of project to a survey. */
#pragma once

#include "run/framework/framework.h"
#include "workflow/init/survey.h"

/* Returns false only after an interrupt, or an error of benchcli's own. */
typedef bool Finder(Survey *survey, GError **error);

Finder find_cargo, find_cmake, find_go, find_make, find_node, find_php, find_python;

bool finders_run_all(Survey *survey, GError **error);

/* For the finders of script languages. */
typedef struct {
    FixedRegex *extension;
    const Framework *frameworks[2];
    FixedRegex *clock_harness; /* marks a script that runs for a time, which cannot be counted */
    const Toolchain *toolchain;
    /* Adds what the section of a script needs, such as its build. `framework` may be NULL. */
    void (*complete)(Survey *survey, Settings *settings, const char *path,
                     const Framework *framework);
} ScriptKind;

/* Takes the frameworks' files or, if there are none, the scripts that are named as benchmarks. */
void scripts_propose(Survey *survey, const ScriptKind *kind);

/*
 * Installed packages are copied if there is no lock file, so that both sides have the same ones.
 * Returns whether they are.
 */
bool scripts_copy_packages(Survey *survey, Settings *settings, const char *folder, bool has_lock,
                           const char *install);

extern const Toolchain toolchain_c;

/* Whether a C or C++ file has benchmarks of Google Benchmark or Catch2. */
bool source_has_framework(const char *path);
