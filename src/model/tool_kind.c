#include "model/tool_kind.h"

#include "base/slice.h"

const ToolKind tool_kinds[TOOL_COUNT] = {
#define TOOL(name, counts_like, records_calls) {#name, TOOL_##counts_like, records_calls},
#include "model/tools.def"
#undef TOOL
};

static Slice name_in(const char *column)
{
    return (Slice){column, strcspn(column, "- ")};
}

const ToolKind *tool_kind_find(const char *column)
{
    for (ToolId id = 0; id < TOOL_COUNT; id++)
        if (slice_equals(name_in(column), tool_kinds[id].name))
            return &tool_kinds[id];
    return NULL;
}

char *tool_counting_model(const char *column)
{
    const ToolKind *kind = tool_kind_find(column);
    Slice name = kind ? slice_of(tool_kinds[kind->counts_like].name) : name_in(column);
    GString *model = g_string_new_len(name.start, (gssize)name.length);
    /* The engine's own options only choose among ways to the same counts. */
    g_auto(GStrv) words = g_strsplit(column, " ", -1);
    for (char **word = words + (*words != NULL); *word; word++)
        if (!g_str_has_prefix(*word, "--engine-"))
            g_string_append_printf(model, " %s", *word);
    return g_string_free(model, FALSE);
}
