#include "run/tool/tool.h"

static const ToolDriver *const drivers[TOOL_COUNT] = {
#define TOOL(name, ...) &driver_##name,
#include "model/tools.def"
#undef TOOL
};

static const char *const names[TOOL_COUNT + 1] = {
#define TOOL(name, ...) #name,
#include "model/tools.def"
#undef TOOL
};

static Tool *set_up(size_t id, const ToolRequest *request, GError **error)
{
    g_autoptr(Tool) tool = g_new(Tool, 1);
    *tool = (Tool){&tool_kinds[id], drivers[id], .wants_phases = request->wants_phases,
                   .functions = settings_list(request->settings, KEY_function)};
    if (!seed_read(request->settings, &tool->seed, error))
        return NULL;
    return tool->driver->set_up(tool, request, error) ? g_steal_pointer(&tool) : NULL;
}

Tool *tool_new(const ToolRequest *request, GError **error)
{
    size_t id = TOOL_COUNT;
    if (!settings_choice(request->settings, KEY_tool, names, &id, error))
        return NULL;
    if (id != TOOL_COUNT)
        return set_up(id, request, error);
    Tool *engine = set_up(TOOL_engine, request, NULL);
    return engine ? engine : set_up(TOOL_cachegrind, request, error);
}

void tool_free(Tool *tool)
{
    if (!tool)
        return;
    valgrind_free(tool->valgrind);
    g_free(tool->description);
    g_free(tool->probe);
    g_strfreev(tool->functions);
    g_free(tool->translations);
    g_free(tool->work_tree);
    g_free(tool);
}
