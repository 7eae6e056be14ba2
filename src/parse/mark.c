#include "parse/mark.h"

#include "base/text.h"

/* Returns what is wrong with the name, or NULL. */
static const char *take_name(Slice name, Mark *mark)
{
    if (name.length == 0)
        return "has no name";
    if (name.length > MARK_NAME_LIMIT)
        return "has a name over the limit of 200 bytes";
    *(char *)mempcpy(mark->name, name.start, name.length) = '\0';
    if (strlen(mark->name) < name.length || !text_is_printable(mark->name))
        return "has a name that is not printable UTF-8";
    if (slice_trim(name).length < name.length)
        return "has a space at an end of its name";
    if (mark->kind != MARK_COUNT && strchr(mark->name, '/'))
        return "has a / in its name; to nest phases, begin one inside another";
    return NULL;
}

static const char *read_mark(Slice text, Mark *mark)
{
    if (slice_take_prefix(&text, "begin/"))
        mark->kind = MARK_BEGIN;
    else if (slice_take_prefix(&text, "end/"))
        mark->kind = MARK_END;
    else if (slice_take_prefix(&text, "count/"))
        mark->kind = MARK_COUNT;
    else
        return "is not begin/NAME, end/NAME or count/NAME=N";
    if (mark->kind != MARK_COUNT)
        return take_name(text, mark);
    const char *equals = memrchr(text.start, '=', text.length);
    const char *problem = take_name(equals ? slice_between(text.start, equals) : text, mark);
    if (!problem && (!equals || !number_parse(slice_between(equals + 1, text.start + text.length),
                                              &mark->amount)))
        return "does not end in =N, with a whole number that fits 64 bits";
    return problem;
}

bool mark_parse(Slice text, Mark *mark, GError **error)
{
    const char *problem = read_mark(text, mark);
    if (!problem)
        return true;
    g_autofree char *excerpt = text_excerpt(text);
    return error_set(error, "its mark \"%s\" %s", excerpt, problem);
}
