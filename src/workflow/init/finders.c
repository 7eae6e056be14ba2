#include "workflow/init/finders.h"

const Toolchain toolchain_c = {.packages = "build-essential cmake pkg-config"};

bool source_has_framework(const char *path)
{
    static FixedRegex macro = {
        .pattern = "(?m)^[ \\t]*BENCHMARK(?:_[A-Z0-9_]+)?\\s*\\(|\\bRegisterBenchmark\\s*\\("};
    return file_matches(path, &macro);
}

bool finders_run_all(Survey *survey, GError **error)
{
    static Finder *const finders[] = {find_php,   find_python, find_node, find_go,
                                      find_cargo, find_cmake,  find_make};
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
        if (!finders[i](survey, error))
            return false;
    return true;
}
