#include "workflow/init/files.h"

char *suite_text(const Survey *survey)
{
    GString *text =
        g_string_new("# The benchmarks for `benchcli check`. Each revision is built in a "
                     "checkout of its own.\n");
    for (size_t i = 0; i < survey->proposals->len; i++) {
        const Proposal *proposal = survey->proposals->pdata[i];
        g_string_append_printf(text, "\n[%s]\n", proposal->name);
        for (size_t j = 0; j < proposal->settings->len; j++) {
            const Setting *setting = proposal->settings->pdata[j];
            g_string_append_printf(text, "%s = %s\n", setting_name(setting->key), setting->value);
        }
    }
    return g_string_free(text, FALSE);
}
