#include "workflow/revision_failures.h"

#include "base/text.h"
#include "run/git/git.h"

void revision_tell_lines(const RevisionRunner *runner, const char *name, const GPtrArray *lines)
{
    for (size_t i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        g_autofree char *whole =
            *line == ' ' ? g_strdup(line) : g_strdup_printf("%s: %s", name, line);
        runner->base.observer->message(whole);
    }
}

void revision_run_explain(const RevisionRunner *runner, const RevisionRun *run, const char *name)
{
    revision_tell_lines(runner, name,
                        run->prepared.failures->len > 0 ? run->prepared.failures : run->messages);
    bool has_failure = run->prepared.failures->len > 0;
    for (size_t i = 0; i < run->rows->len; i++) {
        const Result *row = run->rows->pdata[i];
        g_autofree char *message =
            g_strdup_printf("%s: %s: failed: git does not have its file, and no build made it; "
                            "give --build for a program, or --copy for a new script",
                            name, row->benchmark);
        if (g_hash_table_contains(run->absent, row->benchmark))
            runner->base.observer->message(message);
        has_failure |= row->status != STATUS_OK;
    }
    if (has_failure)
        revision_hint_at_ignored(runner, run->revision.checkout);
}

void revision_hint_at_ignored(const RevisionRunner *runner, CheckoutId checkout)
{
    enum { MOST_NAMED = 5 };
    const Project *project = runner->project;
    g_auto(GStrv) ignored = git_ask_list(
        project->tree,
        NAMES("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
        NULL);
    g_autoptr(GString) names = g_string_new("");
    size_t count = 0;
    for (char **path = ignored; ignored && *path && count < MOST_NAMED; path++) {
        g_autofree char *copy =
            g_build_filename(project->checkouts->folders[checkout], *path, NULL);
        if (!g_file_test(copy, G_FILE_TEST_EXISTS))
            g_string_append_printf(names, "%s%s", count++ > 0 ? ", " : "", *path);
    }
    g_autofree char *hint = g_strdup_printf(
        "  it ran in a checkout without what git ignores, such as %s; give --build COMMAND for "
        "what is built, and --copy PATH for anything else that it needs",
        names->str);
    if (count > 0)
        runner->base.observer->message(hint);
}
