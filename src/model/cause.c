#include "model/cause.h"

static void clear_cause(void *data)
{
    Cause *cause = data;
    g_free(cause->function);
    g_free(cause->file);
    g_free(cause->object);
    g_free(cause->place);
    g_free(cause->caller);
}

GArray *causes_new(void)
{
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_array_set_clear_func(causes, clear_cause);
    return causes;
}

char *cause_title(const Cause *cause)
{
    if (cause->caller)
        return g_strdup_printf("%s, from %s", cause->function, cause->caller);
    if (*cause->place)
        return g_strdup_printf("%s (%s)", cause->function, cause->place);
    return g_strdup(cause->function);
}
