#include "model/rows/former_names.h"

FormerNames *former_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void former_names_add(FormerNames *names, const char *present, const Settings *settings)
{
    size_t position = 0;
    for (const Setting *was; (was = settings_next(settings, KEY_was, &position));)
        g_hash_table_insert(names, g_strdup(was->value), g_strdup(present));
}

/* A section also names the benchmarks of its folder or framework, as "section: benchmark". */
static char *find_present(FormerNames *names, const char *name)
{
    for (const char *rest = name; *rest;) {
        const char *separator = strstr(rest + 1, BENCHMARK_NAME_SEPARATOR);
        rest = separator ? separator : rest + strlen(rest);
        g_autofree char *start = g_strndup(name, (size_t)(rest - name));
        const char *present = g_hash_table_lookup(names, start);
        if (present)
            return g_strconcat(present, rest, NULL);
    }
    return NULL;
}

bool former_names_pass_on(const Result *row, void *renaming_sink, GError **error)
{
    const RenamingSink *next = renaming_sink;
    g_autofree char *present =
        g_hash_table_size(next->names) > 0 ? find_present(next->names, row->benchmark) : NULL;
    if (!present)
        return next->sink(row, next->context, error);
    Result renamed = *row;
    renamed.benchmark = present;
    return next->sink(&renamed, next->context, error);
}
