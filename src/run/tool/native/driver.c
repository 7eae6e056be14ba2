/* Runs without valgrind, for real time and memory. */
#include "probe/protocol.h"
#include "run/process/installed_files.h"
#include "run/tool/native/native_log.h"

/* A suite may set these for all of its benchmarks, of which only some are native. */
static bool check_settings(const Settings *settings, GError **error)
{
    static const SettingKey keys[] = {KEY_I1, KEY_D1, KEY_LL, KEY_valgrind_arg, KEY_profiles};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Setting *setting = settings_find(settings, keys[i]);
        if (setting && setting_is_option(setting) &&
            setting_is_option(settings_find(settings, KEY_tool)))
            return error_set(error, "%s needs valgrind, which --tool=native does not use",
                             setting->origin);
    }
    return true;
}

static bool set_up(Tool *tool, const ToolRequest *request, GError **error)
{
    if (!check_settings(request->settings, error))
        return false;
    tool->description = g_strdup(tool->kind->name);
    tool->probe = installed_file_find("benchcli-time.so", error);
    return tool->probe != NULL;
}

static char *list_wants(const Tool *tool)
{
    const char *marks = tool->wants_phases ? WANTS_MARKS " " WANTS_STAGES : "";
    if (!tool->paired.is_on)
        return g_strjoin(" ", WANTS_COUNTERS, marks, tool->wants_phases ? WANTS_PEAKS : NULL, NULL);
    if (tool->follows_timer)
        return g_strdup(WANTS_TIMER);
    return g_strjoin(" ", marks, tool->requests > 0 ? WANTS_REQUESTS : NULL, NULL);
}

static bool wrap_command(const ToolRun *run, char ***words G_GNUC_UNUSED, char ***environment,
                         GError **error G_GNUC_UNUSED)
{
    *environment = g_environ_setenv(*environment, PROBE_LOG_VARIABLE, run->log, TRUE);
    /* AddressSanitizer would refuse to start after a preloaded library. */
    const char *own = g_environ_getenv(*environment, "ASAN_OPTIONS");
    g_autofree char *options = g_strjoin(":", "verify_asan_link_order=0", own, NULL);
    *environment = g_environ_setenv(*environment, "ASAN_OPTIONS", options, TRUE);
    g_autofree char *wants = list_wants(run->tool);
    *environment = g_environ_setenv(*environment, PROBE_WANTS_VARIABLE, wants, TRUE);
    return true;
}

const ToolDriver driver_native = {
    set_up,          wrap_command,        native_log_new, native_log_feed, native_log_finish,
    native_log_free, .has_busy_log = true};
