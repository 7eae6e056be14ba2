#include "support.h"

#include "parse/callgrind.h"

Results *rows_from(RowReader *read, const char *text)
{
    g_autoptr(Input) input = input_from_bytes("in", slice_of(text));
    g_autoptr(GError) error = NULL;
    Results *rows = results_new();
    bool good = read(input, results_collect, rows, &error);
    cr_assert(good, "%s", error ? error->message : "no message");
    return rows;
}

void assert_error_has(const GError *error, const char *cause)
{
    cr_assert_not_null(error, "no error, where \"%s\" was due", cause);
    cr_assert(error && strstr(error->message, cause), "\"%s\" lacks \"%s\"",
              error ? error->message : "", cause);
}

void assert_refused(RowReader *read, const char *text, const char *cause)
{
    g_autoptr(Input) input = input_from_bytes("in", slice_of(text));
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) rows = results_new();
    cr_assert_not(read(input, results_collect, rows, &error), "accepted: %s", text);
    assert_error_has(error, cause);
}

Profile *profile_from(const char *text, ProfileDetail detail)
{
    g_autoptr(Input) input = input_from_bytes("in", slice_of(text));
    g_autoptr(GError) error = NULL;
    Profile *profile = profile_new(detail);
    bool good = callgrind_read(input, profile, &error);
    cr_assert(good, "%s", error ? error->message : "no message");
    return profile;
}
