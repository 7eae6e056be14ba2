#include "run/tool/tool.h"

#include "probe/protocol.h"
#include "run/process/installed_files.h"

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
    if (!seed_read(request->settings, request->name, &tool->seed, error))
        return NULL;
    return tool->driver->set_up(tool, request, error) ? g_steal_pointer(&tool) : NULL;
}

static bool has_engine_option(const Settings *settings)
{
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_valgrind_arg, &position));)
        if (g_str_has_prefix(setting->value, "--engine-"))
            return true;
    return false;
}

Tool *tool_new(const ToolRequest *request, GError **error)
{
    size_t id = has_engine_option(request->settings) ? TOOL_engine : TOOL_COUNT;
    if (!settings_choice(request->settings, KEY_tool, names, &id, error))
        return NULL;
    if (id != TOOL_COUNT)
        return set_up(id, request, error);
    g_autoptr(GError) reason = NULL;
    Tool *tool = set_up(TOOL_engine, request, &reason);
    if (!tool && (tool = set_up(TOOL_cachegrind, request, error)))
        tool->fallback_reason = g_strndup(reason->message, strcspn(reason->message, ";"));
    return tool;
}

/* The checkout's repository borrows the objects of the user's. */
char **tool_run_list_redirection(const ToolRun *run)
{
    const Tool *tool = run->tool;
    if (!tool->checkout.folder)
        return NULL;
    g_autofree char *objects = g_build_filename(tool->checkout.work_tree, ".git/objects", NULL);
    g_autofree char *modules = g_build_filename(tool->checkout.work_tree, ".git/modules", NULL);
    g_autofree char *seed = tool->probe ? installed_file_find("benchcli-seed.so", NULL) : NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *job = installed_file_find(PROBE_JOB_LIBRARY, NULL);
    g_strv_builder_add_many(paths, tool->checkout.work_tree, tool->checkout.folder, objects,
                            modules, run->scratch, job, NULL);
    g_strv_builder_add_many(paths, tool->probe ? tool->probe : tool->translations, seed, NULL);
    return g_strv_builder_end(paths);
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
    g_free(tool->fallback_reason);
    g_free(tool);
}
