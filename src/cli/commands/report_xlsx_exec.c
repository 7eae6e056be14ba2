/*
 * libxlsxwriter brings libcrypto, and loading the two would double the start-up time of every
 * command. So they are linked into a second program, which has report_xlsx.c in place of this file.
 */
#include "cli/commands/report_job.h"

#include "run/process/installed_files.h"

#include <unistd.h>

#ifdef HAVE_XLSX

ReportWriter *report_find_xlsx_writer(char *const *words, GError **error)
{
    g_autofree char *program = installed_file_find("benchcli-xlsx", error);
    if (!program)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    execv(program, command);
    error_set_errno(error, "cannot start %s", program);
    return NULL;
}

#else

ReportWriter *report_find_xlsx_writer(char *const *words G_GNUC_UNUSED, GError **error)
{
    error_set(error, "this benchcli was built without workbooks; install libxlsxwriter-dev, and "
                     "build it again");
    return NULL;
}

#endif
