#include "model/rows/revision.h"

#include "base/text.h"

enum { SUBJECT_WIDTH = 50 };

char *revision_of_commit(const char *commit, bool is_dirty)
{
    return g_strdup_printf("g%.*s%s", REVISION_DIGITS, commit, is_dirty ? "-dirty" : "");
}

bool revision_is_commit(const char *revision)
{
    if (*revision != 'g' || strspn(revision + 1, "0123456789abcdef") != REVISION_DIGITS)
        return false;
    const char *rest = revision + 1 + REVISION_DIGITS;
    return !*rest || strcmp(rest, "-dirty") == 0;
}

bool revision_is_dirty(const char *revision)
{
    return revision_is_commit(revision) && revision[1 + REVISION_DIGITS];
}

const char *revision_for_people(const char *revision)
{
    return revision + revision_is_commit(revision);
}

char *revision_describe(const char *revision, const char *subject)
{
    g_autofree char *printable = text_printable(slice_of(subject));
    bool is_cut = g_utf8_strlen(printable, -1) > SUBJECT_WIDTH;
    g_autofree char *start =
        is_cut ? g_utf8_substring(printable, 0, SUBJECT_WIDTH - 3) : g_strdup(printable);
    return *subject ? g_strdup_printf("%s \"%s%s\"", revision_for_people(revision), start,
                                      is_cut ? "..." : "")
                    : g_strdup(revision_for_people(revision));
}
