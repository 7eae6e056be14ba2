#include "model/rows/cause.h"

static void clear_cause(void *data)
{
    Cause *cause = data;
    g_free(cause->function);
    g_free(cause->file);
    g_free(cause->object);
    g_free(cause->place);
    g_free(cause->callee);
    g_free(cause->data);
}

GArray *causes_new(void)
{
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_array_set_clear_func(causes, clear_cause);
    return causes;
}

Cause cause_copy(const Cause *cause)
{
    Cause copy = *cause;
    char **texts[] = {&copy.function, &copy.file,   &copy.object,
                      &copy.place,    &copy.callee, &copy.data};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    return copy;
}

char *cause_title(const Cause *cause)
{
    GString *title = g_string_new(cause->function);
    if (cause->line != 0)
        g_string_append_printf(title, ", %s:%" G_GUINT32_FORMAT, cause->place, cause->line);
    else if (*cause->place)
        g_string_append_printf(title, " (%s)", cause->place);
    if (cause->callee)
        g_string_append_printf(title, ", in %s", cause->callee);
    if (cause->small_percent != 0)
        g_string_append_printf(title, " (only %d%% of the change)", cause->small_percent);
    if (cause->data)
        g_string_append_printf(title, "; %s", cause->data);
    return g_string_free(title, FALSE);
}

static void clear_part(void *part)
{
    g_free(((FunctionChange *)part)->function);
}

GArray *function_changes_new(void)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(FunctionChange));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}
