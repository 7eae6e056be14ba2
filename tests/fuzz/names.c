/* The names of benchmarks, which are masked, and of functions, which are shortened. */
#include "fuzz.h"

#include "base/secrets.h"
#include "base/short_name.h"
#include "base/text.h"

static void check_and_free(char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        abort();
    g_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *name = text_printable((Slice){(const char *)data, size});
    check_and_free(short_name(name));
    check_and_free(bare_name(name, size % 3));
    /* A history is masked as it is read, so otherwise a benchmark would lose its earlier rows. */
    char *masked = secrets_mask(name);
    g_autofree char *again = secrets_mask(masked);
    g_assert_cmpstr(masked, ==, again);
    check_and_free(masked);
    return 0;
}
