#include "run/collect/run_data.h"

enum { WARNING_LIMIT = 8, COUNTER_LIMIT = 10000 };

RunData *run_data_new(void)
{
    RunData *data = g_new0(RunData, 1);
    data->unknown_opcode = -1;
    data->threads = data->thread_sleeps = NO_NUMBER;
    data->counters = counters_new();
    data->warnings = g_ptr_array_new_with_free_func(g_free);
    data->remarks = g_ptr_array_new_with_free_func(g_free);
    data->used_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return data;
}

void run_data_free(RunData *data)
{
    if (!data)
        return;
    g_tree_unref(data->counters);
    g_ptr_array_unref(data->warnings);
    g_ptr_array_unref(data->remarks);
    profile_free(data->profile);
    g_hash_table_unref(data->used_paths);
    g_free(data->compiled_module);
    g_free(data->error);
    g_free(data);
}

void run_data_fail(RunData *data, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!data->error)
        data->error = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void run_data_warn(RunData *data, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (data->warnings->len < WARNING_LIMIT &&
        !g_ptr_array_find_with_equal_func(data->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(data->warnings, g_steal_pointer(&warning));
}

bool run_data_count(RunData *data, const char *name, int64_t amount)
{
    if (g_tree_nnodes(data->counters) == COUNTER_LIMIT && !g_tree_lookup(data->counters, name))
        run_data_fail(data, "it passed the limit of %s counters; give them fixed names",
                      number_grouped(COUNTER_LIMIT).text);
    else if (!counters_add(data->counters, name, amount))
        run_data_fail(data, "its counter \"%s\" overflows 64 bits", name);
    else
        return true;
    data->must_stop = true;
    return false;
}
