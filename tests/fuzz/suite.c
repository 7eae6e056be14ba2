#include "fuzz.h"

#include "analysis/results/limits.h"
#include "store/suite/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Input) input = fuzz_input(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = suite_read(input, &error);
    fuzz_check(entries != NULL, error);
    g_autoptr(Limits) limits = limits_new();
    for (size_t i = 0; entries && i < entries->len; i++) {
        const SuiteEntry *entry = entries->pdata[i];
        limits_add(limits, entry->name, entry->settings, NULL);
    }
    return 0;
}
