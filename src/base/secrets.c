#include "base/secrets.h"

#include "base/regex.h"

#define WORD                                                                                       \
    "(?:token|secret|pass(?:word|wd|phrase)|credentials?|authorization|(?:api|access|private|"     \
    "secret|auth|license|signing)[-_]?key|(?<=\\w)[-_](?:pass|pwd)|[-_]auth)"
#define NAME "[\\w.-]{0,60}?" WORD
#define UNMASKED "(?!['\"]?\\*\\*\\*[0-9a-f]{4})"
#define QUOTED_REST "((?:[^']|'\\\\'')++)"
#define VALUE UNMASKED "(?|'" QUOTED_REST "|\"([^\"]++)|((?:\\\\.|[^\\s&;'\",)]|[,)](?=\\S))++))"

/* In each alternative, the first group is the secret. */
static FixedRegex secret = {
    .pattern = "(?i)(?|"
               "(?<=')-?-?" NAME "=" UNMASKED QUOTED_REST "|"
               "(?<![\\w.-])" NAME "=" VALUE "|"
               "(?<![^\\s'])-" NAME " ++(?!-)" VALUE "|"
               "(?<=['\"])" NAME ": ++" UNMASKED "([^'\"]++)|"
               "(?<![^\\s'])(?:-u|--user)[ =]'?[^\\s:']++:(?!\\d++(?!\\S))" UNMASKED "([^\\s']++)|"
               "://[^\\s/:]*+:" UNMASKED "([^\\s/]{1,4096})@)"};

bool secrets_appear_in(const char *text)
{
    /* This quick test spares nearly every row of a long history the full one. */
    static FixedRegex hint = {.pattern = "(?i)token|secret|pass|pwd|credential|auth|key|://|-u"};
    return regex_matches(&hint, slice_of(text), NULL) &&
           regex_matches(&secret, slice_of(text), NULL);
}

char *secrets_mask(const char *text)
{
    GString *masked = g_string_new("");
    Slice rest = slice_of(text);
    for (RegexMatch match; regex_matches(&secret, rest, &match);) {
        Slice value = match.groups[1];
        g_autofree char *hash =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, value.start, (gssize)value.length);
        g_string_append_len(masked, rest.start, value.start - rest.start);
        g_string_append_printf(masked, "***%.4s", hash);
        rest = slice_between(value.start + value.length, rest.start + rest.length);
    }
    return g_string_free(g_string_append_len(masked, rest.start, (gssize)rest.length), FALSE);
}
