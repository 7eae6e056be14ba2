#include "base/short_name.h"

#include "base/regex.h"

/* Of "operator<<" or the like, whose brackets open and close nothing; otherwise 0. */
static size_t operator_length(const char *text)
{
    static FixedRegex operator_name = {.pattern = "^operator(?:\\(\\)|[-+*/%^&|~!=<>]+ ?)"};
    RegexMatch match;
    return g_str_has_prefix(text, "operator") &&
                   regex_matches(&operator_name, slice_of(text), &match)
               ? match.groups[0].length
               : 0;
}

/* The bracket that closes the one at `open`, or NULL. Within parentheses, "<" may compare. */
static const char *find_closing(const char *open)
{
    size_t angles = 0;
    size_t parentheses = 0;
    for (const char *next = open; *next; next += MAX(operator_length(next), 1)) {
        if (*next == '(' || (*next == ')' && parentheses > 0))
            parentheses = *next == '(' ? parentheses + 1 : parentheses - 1;
        else if (parentheses == 0 && (*next == '<' || (*next == '>' && next[-1] != '-')))
            angles = *next == '<' ? angles + 1 : angles - 1;
        if (angles + parentheses == 0)
            return next;
    }
    return NULL;
}

/* Arguments follow a name. Other brackets, as in <T as Trait>::f or (below main), are the name. */
static bool opens_arguments(const GString *before, const char *open)
{
    int last = before->len > 0 ? before->str[before->len - 1] : ' ';
    if (last == ':')
        return *open == '<' && !g_str_has_prefix(open, "<impl ");
    return g_ascii_isalnum((char)last) || strchr("_>])", last) ||
           g_str_has_suffix(before->str, "decltype ");
}

static char *replace_arguments(const char *name, bool leaves_mark)
{
    GString *kept = g_string_new("");
    bool follows_operator = false;
    for (const char *next = name; *next;) {
        const char *closing =
            strchr("<(", *next) && (follows_operator || opens_arguments(kept, next))
                ? find_closing(next)
                : NULL;
        size_t length = MAX(operator_length(next), 1);
        if (!closing)
            g_string_append_len(kept, next, (gssize)length);
        else if (leaves_mark)
            g_string_append_printf(kept, "%c%s%c", *next, closing > next + 1 ? "…" : "", *closing);
        else if (g_str_has_suffix(kept->str, "::"))
            g_string_truncate(kept, kept->len - 2);
        next = closing ? closing + 1 : next + length;
        follows_operator = closing ? follows_operator : length > 1;
    }
    return g_string_free(kept, FALSE);
}

char *short_name(const char *name)
{
    return replace_arguments(name, true);
}

/* A space before the function ends its return type. */
static bool ends_return_type(const char *part, const char *space)
{
    return !g_str_has_prefix(part, "operator") && !strchr("[&", space[1]);
}

/* A backslash before x and a digit is that of an escaped byte. */
static size_t separator_length(const char *text)
{
    return g_str_has_prefix(text, "::")
               ? 2
               : *text == '\\' && !(text[1] == 'x' && g_ascii_isdigit(text[2]));
}

/* Rust's "<alloc::vec::Vec as core::ops::Drop>::drop" becomes "Vec::drop". */
static char *with_plain_type(const char *name)
{
    static FixedRegex type = {.pattern = "^<(?:impl [^>]*? for |impl )?[&*]?(?:mut |const |dyn )?"
                                         "(?:\\w+::)*+(\\w+)(?: as [^>]*)?>(::.*)"};
    RegexMatch match;
    return regex_matches(&type, slice_of(name), &match)
               ? g_strdup_printf("%.*s%s", (int)match.groups[1].length, match.groups[1].start,
                                 match.groups[2].start)
               : g_strdup(name);
}

char *bare_name(const char *name, size_t scopes)
{
    static FixedRegex parameters = {.pattern = "[\\w>)\\]]\\("};
    bool may_have_type = regex_matches(&parameters, slice_of(name), NULL);
    g_autofree char *plain = replace_arguments(name, false);
    g_autoptr(GString) text = g_string_new(plain);
    if (may_have_type)
        g_string_replace(text, " const", "", 0);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    char *part = text->str;
    g_ptr_array_add(parts, part);
    size_t depth = 0;
    for (char *next = part; *next; next += MAX(operator_length(next), 1)) {
        depth += strchr("<({[", *next) != NULL;
        depth -= depth > 0 && strchr(">)}]", *next);
        bool ends_type = *next == ' ' && may_have_type && ends_return_type(part, next);
        if (depth > 0 || !(ends_type || separator_length(next) > 0))
            continue;
        if (ends_type)
            g_ptr_array_set_size(parts, 0);
        part = next + MAX(separator_length(next), 1);
        if (parts->len == 0 || (*part && *part != '{' && !g_str_has_prefix(part, "operator()")))
            g_ptr_array_add(parts, part);
    }
    return with_plain_type(parts->pdata[parts->len - 1 - MIN(scopes, parts->len - 1)]);
}
