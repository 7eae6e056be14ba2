#include "base/file.h"
#include "base/text.h"
#include "cli/console.h"
#include "store/suite/suite.h"
#include "workflow/init/files.h"
#include "workflow/init/finders.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const Option init_options[] = {
    {KEY_action, 0, "OWNER/NAME",
     "benchcli's repository on your GitHub or GitLab (default: the one that it was built from)"},
    {KEY_dry_run, 0, NULL, "print the files, and write nothing"},
    {0},
};

static bool check_action(const Settings *settings, GError **error)
{
    static FixedRegex form = {.pattern = "\\A\\w[\\w.-]*(?:/[\\w.-]+)+\\z"};
    const Setting *action = settings_find(settings, KEY_action);
    return !action || regex_matches(&form, slice_of(action->value), NULL) ||
           setting_reject(action, error, "is not the path of a repository, as in team/benchcli");
}

static char *join_values(const Settings *settings, SettingKey key)
{
    g_auto(GStrv) values = settings_list(settings, key);
    return g_strjoinv(", ", values);
}

static void add_findings(const Survey *survey, Report *report)
{
    Table *table = report_add_view(report, "", NULL, 0);
    table_add_text_columns(table, NAMES("section", "found by", "runs", "copies"));
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < survey->proposals->len; i++) {
        const Proposal *proposal = survey->proposals->pdata[i];
        g_autofree char *copies = join_values(proposal->settings, KEY_copy);
        table_add_text(table, proposal->name);
        table_add_text(table, proposal->what);
        table_add_text(table, settings_text(proposal->settings, KEY_script, ""));
        table_add_text(table, *copies ? copies : "nothing");
        if (settings_find(proposal->settings, KEY_build))
            texts_add(builds, "%s", settings_text(proposal->settings, KEY_build, ""));
    }
    for (size_t i = 0; i < builds->len; i++)
        report_add_note(report, "Build: %s", (const char *)builds->pdata[i]);
    for (size_t i = 0; i < survey->notes->len; i++)
        report_add_note(report, "%s", (const char *)survey->notes->pdata[i]);
}

/* O_EXCL also refuses a link, wherever it leads. */
static bool write_new(const char *path, const char *text, bool *is_written, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set_errno(error, "cannot make %s", folder);
    g_auto(Descriptor) file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *is_written = file >= 0;
    if (file < 0)
        return errno == EEXIST || error_set_errno(error, "cannot write %s", path);
    if (descriptor_write_all(file, slice_of(text)))
        return true;
    error_set_errno(error, "cannot write %s", path);
    unlink(path);
    return false;
}

static bool save(const char *path, const char *text, bool *is_written, Report *report,
                 GError **error)
{
    if (!write_new(path, text, is_written, error))
        return false;
    if (*is_written)
        report_add_note(report, "Wrote %s.", path);
    else
        report_add_note(report, "Left %s as it is; --dry-run prints what would be in it.", path);
    return true;
}

static bool save_all(const char *suite, const CiFile *ci, const char *ci_path, Report *report,
                     GError **error)
{
    bool is_written = false;
    if (!save(SUITE_USUAL_NAME, suite, &is_written, report, error) ||
        !save(ci_path, ci->text, &is_written, report, error))
        return false;
    if (is_written && !ci->has_address)
        report_add_note(report, "In it, replace " ADDRESS_PLACEHOLDER
                                " with benchcli's repository on your server, which this build does "
                                "not know.");
    if (is_written && ci->to_do)
        report_add_note(report, "%s", ci->to_do);
    report_add_note(report, "Next, run: benchcli check");
    return true;
}

static bool check_survey(const Survey *survey, GError **error)
{
    if (!name_is_plain(survey->prefix))
        return error_set(error,
                         "the name of the folder %s would need quoting in a workflow; run "
                         "init at the top of the repository",
                         survey->prefix);
    if (survey->proposals->len > 0)
        return true;
    console_messages(survey->notes);
    return error_set(error, "found no benchmark; put a script that does a fixed amount of work in "
                            "a folder bench/, and run init again");
}

static ExitCode init(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    if (*arguments->operands) {
        error_set(error, "init takes no operand; run it in the project's folder");
        return EXIT_ERROR;
    }
    g_autoptr(Survey) survey =
        check_action(settings, error) ? survey_new(arguments->interrupt, error) : NULL;
    if (!survey || !finders_run_all(survey, error) || !check_survey(survey, error))
        return EXIT_ERROR;
    g_autofree char *suite = suite_text(survey);
    g_auto(CiFile) ci = ci_file_make(survey, settings_text(settings, KEY_action, NULL));
    g_autofree char *whole = g_build_filename(survey->tree, ci.path, NULL);
    g_autofree char *ci_path = path_relative_to(whole, ".");
    g_autoptr(Report) report = report_new();
    add_findings(survey, report);
    bool is_dry = settings_flag(settings, KEY_dry_run);
    bool is_done = is_dry || save_all(suite, &ci, ci_path, report, error);
    console_print(render_text, report);
    if (is_dry)
        printf("\n==> %s <==\n%s\n==> %s <==\n%s", SUITE_USUAL_NAME, suite, ci_path, ci.text);
    return is_done ? EXIT_DONE : EXIT_ERROR;
}

const Command command_init = {
    .name = "init",
    .summary = "find a project's benchmarks, and write its suite and CI workflow",
    .usage = "[OPTION]...",
    .description =
        "Finds the benchmarks in the working folder, how to build them, and what to copy, for "
        "Composer, pytest, npm, Go, Cargo, CMake and Make. It shows what it found, and writes "
        "benchcli.ini and a workflow for GitHub or GitLab. It changes no file that is there, and "
        "asks CMake and make only in a copy of the project.",
    .options = {init_options},
    .run = init,
};
