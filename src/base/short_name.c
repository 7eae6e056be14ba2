#include "base/short_name.h"

#include "base/regex.h"

/* The bracket that closes the one at `open`, or NULL. */
static const char *find_closing(const char *open)
{
    size_t depth = 0;
    for (const char *next = open; *next; next++) {
        depth += *next == '<' || *next == '(';
        if ((*next == ')' || (*next == '>' && next[-1] != '-')) && --depth == 0)
            return next;
    }
    return NULL;
}

/* Arguments follow a name. Other brackets, as in <T as Trait>::f or (below main), are the name. */
static bool follows_name(const GString *before)
{
    char last = before->len > 0 ? before->str[before->len - 1] : ' ';
    return g_ascii_isalnum(last) || strchr("_>])", last);
}

char *short_name(const char *name)
{
    static FixedRegex operator_name = {.pattern = "^operator(?:\\(\\)|[-+*/%^&|~!=<>]+ ?)"};
    GString *kept = g_string_new("");
    bool follows_operator = false;
    for (const char *next = name; *next;) {
        RegexMatch match;
        bool is_operator = *next == 'o' && regex_matches(&operator_name, slice_of(next), &match);
        const char *closing = strchr("<(", *next) && (follows_operator || follows_name(kept))
                                  ? find_closing(next)
                                  : NULL;
        size_t length = is_operator ? match.groups[0].length : 1;
        if (closing)
            g_string_append_printf(kept, "%c%s%c", *next, closing > next + 1 ? "…" : "", *closing);
        else
            g_string_append_len(kept, next, (gssize)length);
        next = closing ? closing + 1 : next + length;
        follows_operator = is_operator;
    }
    return g_string_free(kept, FALSE);
}
