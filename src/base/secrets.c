#include "base/secrets.h"

#include "base/regex.h"

/* A name holds one of these words, but not as in --max-token, --two-pass or --token-file. */
#define WORD                                                                                       \
    "(?:token|secret|pass(?:word|wd|phrase)?|(?<![a-z])pw|(?<=[\\w-])pwd|credentials?|"            \
    "authorization|(?<![a-z])auth|jwt|bearer|(?:api|access|private|secret|auth|license|signing|"   \
    "encryption)[-_]?key|(?-i:_KEY))"
#define NOT_AFTER                                                                                  \
    "(?![\\w.-]{0,60}?(?<![a-z])(?:no|max|min|num|one|two|multi|single|after|before)[-_]" WORD ")"
#define ENDING                                                                                     \
    "(?:[-_](?!file|path|dir|count|size|len|limit|type|name|url|stdin|mode|list)[a-z0-9]++)*+"
#define NAME NOT_AFTER "[\\w.-]{0,60}?" WORD ENDING

/* Within single quotes, a shell's quote is written '\''. */
#define QUOTE "'\\\\''"
#define UNMASKED "(?!(?:" QUOTE "|['\"])?\\*\\*\\*[0-9a-f]{4})"
#define QUOTED_REST "((?:[^']|" QUOTE ")++)"
#define VALUE                                                                                      \
    UNMASKED "(?|" QUOTE "([^']++)|'" QUOTED_REST                                                  \
             "|\"([^\"]++)|((?:\\\\.|[^\\s&;'\",)]|[,)](?=\\S))++))"

/*
 * The forms are: a quoted word that assigns, any other assignment, an option and its value, a
 * header or JSON member, curl's user, and two of a URL. In each, the first group is the secret.
 */
static FixedRegex secret = {
    .pattern =
        "(?i)(?|"
        "(?<=')(?<!c ')" NAME "=" UNMASKED QUOTED_REST "|"
        "(?<![\\w.-])" NAME "=" VALUE "|"
        "(?<![^\\s'])-" NAME " ++(?!-)" VALUE "|"
        "(?<=['\"=])" NAME "\"?: *+\"?+" UNMASKED "([^'\"]++)|"
        "(?<![^\\s'])(?:-u ?|--user[ =])'?[^\\s:']++:(?!\\d++(?!\\S)|//)" UNMASKED "([^\\s']++)|"
        "://[^\\s/:]*+:(?!\\d++/)" UNMASKED "([^\\s']{1,4096})@|"
        "://([\\w-]{16,}+)@)"};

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
