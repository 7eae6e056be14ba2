#include "base/secrets.h"

#include "base/regex.h"
#include "base/text.h"

/* A piece of a secret that is this long is not in the output by chance. */
enum { PIECE_BYTES = 8 };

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
#define MASK "\\*\\*\\*[0-9a-f]{4}"
#define UNMASKED "(?!(?:" QUOTE "|['\"])?" MASK ")"
#define QUOTED_REST "((?:[^']|" QUOTE ")++)"
#define VALUE                                                                                      \
    UNMASKED "(?|" QUOTE "([^']++)|'" QUOTED_REST                                                  \
             "|\"([^\"]++)|((?:\\\\.|[^\\s&;'\",)]|[,)](?=\\S))++))"

/* A quoted word that assigns, any other assignment, an option, and a header or JSON member. */
#define LABELLED(name, unless)                                                                     \
    "(?<=')(?<!c ')" name "=" unless UNMASKED QUOTED_REST "|"                                      \
    "(?<![\\w.-])" name "=" unless VALUE "|"                                                       \
    "(?<![^\\s'])-" name " ++(?!-)" unless VALUE "|"                                               \
    "(?<=['\"=])" name "\"?: *+\"?+" unless UNMASKED "([^'\"]++)"

#define USER                                                                                       \
    "(?<![^\\s'])(?:-u ?|--user[ =])'?[^\\s:']++:(?!\\d++(?!\\S)|//)" UNMASKED "([^\\s']++)"
#define IN_URL "://[^\\s/:]*+:(?!\\d++/)" UNMASKED "([^\\s']{1,4096})@|://([\\w-]{16,}+)@"

/* These names have harmless uses too, as in sort --key 2, so a short plain value stays. */
#define VAGUE_NAME                                                                                 \
    "(?:(?:--?|(?<=[?&-]))key|(?:[\\w.-]{0,60}?[-_.])?(?<!no-)(?:cookies?|sig|signature|hmac|"     \
    "(?:php|j)?sess(?:ion)?[-_]?id|(?:subscription|functions)[-_]key)(?:-\\d++)?)"
#define NOT_SHORT "(?![\\w.,:-]{1,6}:?(?![^\\s&;'\")]))"

/* In quotes or in a line of output, a header runs to their end. With no space, it is one word. */
#define HEADER(name, start)                                                                        \
    "(?<=\")" name ": *+(?=" start ")" UNMASKED "([^\"]++)|"                                       \
    "(?<=" QUOTE ")" name ": *+(?=" start ")" UNMASKED "([^']++)|"                                 \
    "(?<![\\w-])" name ": ++(?=" start ")" UNMASKED QUOTED_REST "|"                                \
    "(?<![\\w-])" name ":(?:\\\\ )*+(?=" start ")" UNMASKED "((?:\\\\.|; |[^\\s'])++)"
#define SCHEME "(?:basic|bearer|digest|token)\\\\? "
#define CUSTOM_HEADER "(?<![\\w-])(?=x-|private-)(?:" NAME "|" VAGUE_NAME "): " VALUE

/* A letter such as -p means a password only among the words of some programs. */
#define PROGRAM(names) "(?<![\\w.-])(?:" names ")(?: ++[^\\s|&;]\\S*+(?<!;))*? ++"
#define LETTER(letter, gap) "(?|'-" letter UNMASKED QUOTED_REST "|-" letter gap VALUE ")"
#define CURL_USER "(?:-[fsSLkiv]*[uU] ?|--(?:proxy-)?user )"
#define AFTER_COLON                                                                                \
    "(?|(?:" QUOTE "|')[^\\s:']*+:(?!" MASK "(?![^']))([^']++)|[^\\s:']*+:" VALUE ")"

/* A prefix that could also start a file's name must lead a long run of letters and digits. */
#define TOKEN                                                                                      \
    "(?<![A-Za-z0-9])((?:gh[pousr]_|github_pat_|gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|"     \
    "soat|ffct)-|xox[a-z][-.]|xapp-|[sr]k_(?:live|test)_|whsec_|sk-(?:ant|proj|svcacct|admin|or)-" \
    "|AIza|GOCSPX-|ya29\\.|pypi-Ag|dckr_pat_|(?:sk-|npm_|hf_)(?=[A-Za-z0-9]{30})|"                 \
    "eyJ(?=[\\w-]++\\.[\\w-]++\\.))(?=[\\w.-]{16})[\\w-]++(?:\\.[\\w-]++)*+|"                      \
    "A[KS]IA[A-Z0-9]{16}\\b|(?<=hooks\\.slack\\.com/services/)[\\w/]++)"

/* Of a value in $'...', the rules take only the dollar, whose mask this is. */
#define AFTER_DOLLAR "\\*\\*\\*09fc'" UNMASKED "((?:\\\\.|[^'])++)'"

/*
 * In each, the first group is the secret. Histories hold names that only the first rule has masked.
 * It must stay as it is and stay first, so that an old row gets the name of a new one.
 */
static FixedRegex rules[] = {
    {.pattern = "(?i)(?|" LABELLED(NAME, "") "|" USER "|" IN_URL ")"},
    {.pattern = AFTER_DOLLAR},
    {.pattern = "(?i)(?|" HEADER("(?:set-)?cookie", "[^\\s=:]++=") ")"},
    {.pattern = "(?i)(?|" HEADER("(?:proxy-)?authorization", SCHEME) ")"},
    {.pattern = "(?i)" CUSTOM_HEADER},
    {.pattern = "(?i)(?|" LABELLED(VAGUE_NAME, NOT_SHORT) ")"},
    {.pattern = PROGRAM("mysql(?:admin|check|dump|import|sh|slap)?") LETTER("p", "")},
    {.pattern = PROGRAM("mariadb(?:-\\w++)?|7z[ar]?") LETTER("p", "")},
    {.pattern = PROGRAM("mongo(?:sh|dump|restore|import|export)?") LETTER("p", " *+")},
    {.pattern = PROGRAM("(?:docker|podman) login") LETTER("p", " *+")},
    {.pattern = "\\bsshpass " LETTER("p", " *+")},
    {.pattern = PROGRAM("(?:redis|valkey)-(?:cli|benchmark)") LETTER("a", " ++")},
    {.pattern = PROGRAM("zip|unzip") LETTER("P", " *+")},
    {.pattern = PROGRAM("ab") LETTER("[ACP]", " *+")},
    {.pattern = PROGRAM("curl") LETTER("[fsSLkiv]*b", " *+")},
    {.pattern = PROGRAM("curl") CURL_USER AFTER_COLON},
    {.pattern = TOKEN},
};

static void append_mask(GString *text, Slice value)
{
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, value.start, (gssize)value.length);
    g_string_append_printf(text, "***%.4s", hash);
}

/* False if it finds nothing. What it finds is added to `found`, unless that is NULL. */
static bool apply_rule(FixedRegex *rule, char **text, Secrets *found)
{
    GString *masked = NULL;
    Slice rest = slice_of(*text);
    for (RegexMatch match; regex_matches(rule, rest, &match);) {
        Slice value = match.groups[1];
        masked = masked ? masked : g_string_new("");
        g_string_append_len(masked, rest.start, value.start - rest.start);
        append_mask(masked, value);
        if (found)
            g_ptr_array_add(found, slice_copy(value));
        rest = slice_between(value.start + value.length, rest.start + rest.length);
    }
    if (masked)
        text_replace(text, g_string_free(g_string_append(masked, rest.start), FALSE));
    return masked != NULL;
}

/* It goes on until no rule applies, so that masking again changes nothing. */
static char *mask_and_list(const char *text, Secrets *found)
{
    char *masked = g_strdup(text);
    for (size_t i = 0; i < G_N_ELEMENTS(rules);)
        i = apply_rule(&rules[i], &masked, found) ? 0 : i + 1;
    return masked;
}

char *secrets_mask(const char *text)
{
    return mask_and_list(text, NULL);
}

Secrets *secrets_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Masking a switch or a path, such as that in OLDPWD, would only garble the output. */
static void add_value(Secrets *secrets, Slice value)
{
    static FixedRegex plain_switch = {.pattern = "(?is)^(?:.{0,3}|true|false)\\z"};
    g_autofree char *text = slice_copy(value);
    if (!regex_matches(&plain_switch, value, NULL) &&
        !(g_path_is_absolute(text) && g_file_test(text, G_FILE_TEST_EXISTS)))
        g_ptr_array_add(secrets, g_steal_pointer(&text));
}

/* A program may print just one cookie's value, or what follows "Bearer". */
static void add_with_parts(Secrets *secrets, Slice value)
{
    static FixedRegex part = {.pattern = "[=: ]([^=:; ]++)(?=;|\\z)"};
    add_value(secrets, value);
    for (RegexMatch match; regex_matches(&part, value, &match);) {
        Slice found = match.groups[1];
        add_value(secrets, found);
        value = slice_between(found.start + found.length, value.start + value.length);
    }
}

void secrets_add_command(Secrets *secrets, const char *command)
{
    g_autoptr(Secrets) found = secrets_new();
    g_free(mask_and_list(command, found));
    for (size_t i = 0; i < found->len; i++) {
        g_autoptr(GString) unquoted = g_string_new(found->pdata[i]);
        g_string_replace(unquoted, "'\\''", "'", 0);
        add_with_parts(secrets, slice_of(unquoted->str));
    }
}

void secrets_add_environment(Secrets *secrets, char *const *environment)
{
    static FixedRegex secret_name = {.pattern = "(?i)^(?:" NAME "|" VAGUE_NAME "|key)\\z"};
    for (; *environment; environment++) {
        Slice value = slice_of(*environment);
        if (regex_matches(&secret_name, slice_take_until(&value, '='), NULL))
            add_with_parts(secrets, value);
        else
            secrets_add_command(secrets, value.start);
    }
}

/* A cut may part a value from its label or prefix, so the line that it cuts is read whole. */
static void add_cut_line(Secrets *secrets, Slice output, const char *cut)
{
    const char *newline = memrchr(output.start, '\n', (size_t)(cut - output.start));
    Slice rest = slice_between(newline ? newline + 1 : output.start, output.start + output.length);
    Slice line = slice_take_until(&rest, '\n');
    g_autofree char *text = slice_copy(line);
    if (line.start < cut && cut < line.start + line.length)
        secrets_add_command(secrets, text);
}

static void mark_pieces(const Secrets *secrets, Slice output, bool *is_secret)
{
    for (size_t i = 0; i < secrets->len; i++) {
        Slice secret = slice_of(secrets->pdata[i]);
        size_t size = MIN(secret.length, PIECE_BYTES);
        for (size_t offset = 0; offset + size <= output.length; offset++)
            if (memmem(secret.start, secret.length, output.start + offset, size))
                memset(is_secret + offset, true, size);
    }
}

GString *secrets_quote(const Secrets *secrets, Slice output, Slice part)
{
    const char *end = part.start + part.length;
    Slice near =
        slice_between(part.start - MIN(part.start - output.start, SECRETS_CONTEXT_BYTES),
                      end + MIN(output.start + output.length - end, SECRETS_CONTEXT_BYTES));
    g_autoptr(Secrets) at_cuts = secrets_new();
    add_cut_line(at_cuts, near, part.start);
    add_cut_line(at_cuts, near, end);
    g_autofree bool *is_near_secret = g_new0(bool, near.length + 1);
    mark_pieces(secrets, near, is_near_secret);
    mark_pieces(at_cuts, near, is_near_secret);

    const bool *is_secret = is_near_secret + (part.start - near.start);
    GString *quoted = g_string_new("");
    for (size_t start = 0, stop = 0; start < part.length; start = stop) {
        while (stop < part.length && is_secret[stop] == is_secret[start])
            stop++;
        if (is_secret[start])
            append_mask(quoted, (Slice){part.start + start, stop - start});
        else
            g_string_append_len(quoted, part.start + start, (gssize)(stop - start));
    }
    return quoted;
}
