#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct Regex {
    pcre2_code *code;
    char *pattern;
};

static bool set_pcre2_error(GError **error, const char *pattern, int code)
{
    PCRE2_UCHAR cause[160];
    pcre2_get_error_message(code, cause, sizeof cause);
    return error_set(error, "regular expression \"%s\": %s", pattern, (const char *)cause);
}

static Regex *compile(const char *pattern, uint32_t options, GError **error)
{
    int failure = 0;
    PCRE2_SIZE offset = 0;
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &failure,
                                     &offset, context);
    pcre2_compile_context_free(context);
    if (!code) {
        set_pcre2_error(error, pattern, failure);
        return NULL;
    }
    Regex *regex = g_new(Regex, 1);
    *regex = (Regex){code, g_strdup(pattern)};
    return regex;
}

Regex *regex_new(const char *pattern, GError **error)
{
    return compile(pattern, PCRE2_MULTILINE, error);
}

void regex_free(Regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    g_free(regex->pattern);
    g_free(regex);
}

const char *regex_pattern(const Regex *regex)
{
    return regex->pattern;
}

RegexOutcome regex_search(const Regex *regex, Slice subject, size_t offset, RegexMatch *match)
{
    /* It holds PCRE2's working memory, which costs more to make than a short search. */
    static GPrivate kept = G_PRIVATE_INIT((GDestroyNotify)pcre2_match_data_free);
    if (!g_private_get(&kept))
        g_private_set(&kept, pcre2_match_data_create(REGEX_GROUP_LIMIT, NULL));
    pcre2_match_data *data = g_private_get(&kept);
    int found =
        pcre2_match(regex->code, (PCRE2_SPTR)subject.start, subject.length, offset, 0, data, NULL);
    if (found >= 0 && match) {
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(data);
        size_t count = found == 0 ? REGEX_GROUP_LIMIT : (size_t)found;
        *match = (RegexMatch){0};
        for (size_t i = 0; i < count; i++)
            if (bounds[2 * i] != PCRE2_UNSET)
                match->groups[i] =
                    slice_between(subject.start + bounds[2 * i], subject.start + bounds[2 * i + 1]);
    }
    if (found >= 0)
        return REGEX_FOUND;
    return found == PCRE2_ERROR_NOMATCH ? REGEX_NOT_FOUND : REGEX_GAVE_UP;
}

bool regex_set_gave_up(const Regex *regex, GError **error)
{
    return error_set(error, "regular expression \"%s\" backtracks too much; simplify it",
                     regex->pattern);
}

char *regex_replace(const Regex *regex, const char *subject, const char *replacement, bool every,
                    GError **error)
{
    uint32_t options = PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY |
                       (every ? PCRE2_SUBSTITUTE_GLOBAL : 0);
    PCRE2_SIZE size = strlen(subject) + 1;
    g_autofree char *replaced = NULL;
    int outcome = PCRE2_ERROR_NOMEMORY;
    /* A first try that is too short reports the size that the second needs. */
    for (int attempt = 0; attempt < 2 && outcome == PCRE2_ERROR_NOMEMORY; attempt++) {
        replaced = g_realloc(replaced, size);
        outcome = pcre2_substitute(regex->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0,
                                   options, NULL, NULL, (PCRE2_SPTR)replacement,
                                   PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)replaced, &size);
    }
    if (outcome >= 0)
        return g_steal_pointer(&replaced);
    set_pcre2_error(error, regex->pattern, outcome);
    return NULL;
}

bool regex_matches(FixedRegex *fixed, Slice subject, RegexMatch *match)
{
    if (!g_atomic_pointer_get(&fixed->compiled)) {
        Regex *compiled = compile(fixed->pattern, 0, NULL);
        g_assert(compiled);
        if (!g_atomic_pointer_compare_and_exchange(&fixed->compiled, NULL, compiled))
            regex_free(compiled);
    }
    return regex_search(g_atomic_pointer_get(&fixed->compiled), subject, 0, match) == REGEX_FOUND;
}

bool regex_filter_keeps(const Regex *filter, const char *name)
{
    return !filter || regex_search(filter, slice_of(name), 0, NULL) != REGEX_NOT_FOUND;
}
