/* Valgrind's own two simulators. The probe takes their counts at forks, execs and marks. */
#include "run/process/installed_files.h"
#include "run/tool/cachegrind/cachegrind_log.h"

static bool set_up(Tool *tool, const ToolRequest *request, GError **error)
{
    const char *name = tool->kind->name;
    /* Callgrind would otherwise put the dumps that a benchmark asks for in files of their own. */
    const char *const *arguments = NAMES("--cache-sim=yes", "--branch-sim=yes",
                                         tool->kind->records_calls ? "--combine-dumps=yes" : NULL);
    g_autofree char *launcher = valgrind_find_launcher(request->settings, error);
    tool->valgrind =
        launcher ? valgrind_new(launcher, name, arguments, request->settings, error) : NULL;
    if (!tool->valgrind)
        return false;
    g_autofree char *no_output = g_strdup_printf("--%s-out-file=/dev/null", name);
    const char *version =
        valgrind_version(launcher, name, request->environment, request->answers, error);
    if (!version || !valgrind_check_arguments(tool->valgrind, no_output, request->environment,
                                              request->answers, error))
        return false;
    tool->description = valgrind_describe(tool->valgrind, name, version);
    /* The names are of one length, since the size of the environment moves counts. */
    tool->probe =
        installed_file_find(tool->wants_phases ? "benchcli-mark.so" : "benchcli-tree.so", error);
    return tool->probe != NULL;
}

/* Each process writes its own profile, named by its id. */
static bool wrap_command(const ToolRun *run, char ***words, char ***environment G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    g_autofree char *folder = valgrind_escape_path(run->scratch);
    g_autofree char *output =
        g_strdup_printf("--%s-out-file=%s/%%p", run->tool->kind->name, folder);
    valgrind_wrap_command(run->tool->valgrind, run->log, NAMES(output), words);
    return true;
}

#define DRIVER                                                                                     \
    {                                                                                              \
        set_up, wrap_command, cachegrind_log_new, cachegrind_log_feed, cachegrind_log_finish,      \
            cachegrind_log_free, .has_busy_log = false                                             \
    }

const ToolDriver driver_cachegrind = DRIVER;
const ToolDriver driver_callgrind = DRIVER;
