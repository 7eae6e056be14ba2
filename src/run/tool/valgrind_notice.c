#include "run/tool/valgrind_notice.h"

#include "base/regex.h"
#include "base/text.h"

#include <signal.h>

enum { REMARK_LIMIT = 8, REMARK_LENGTH = 200 };

static bool is_crash(int64_t number)
{
    return number == SIGSEGV || number == SIGABRT || number == SIGILL || number == SIGBUS ||
           number == SIGFPE || number == SIGTRAP || number == SIGSYS || number == SIGXCPU ||
           number == SIGXFSZ;
}

static void keep_remark(Slice text, RunData *data)
{
    static FixedRegex routine = {
        .pattern = "^(?:\\s*$|Copyright|Parent PID|For interactive|warning: L3 cache|Events  |"
                   "Collected|.*(?:refs|misses| rate|Branches|Mispredicts): )"};
    if (data->remarks->len < REMARK_LIMIT && !regex_matches(&routine, text, NULL))
        g_ptr_array_add(data->remarks,
                        text_printable((Slice){text.start, MIN(text.length, REMARK_LENGTH)}));
}

static void note_what_is_unknown(Slice text, RunData *data)
{
    static FixedRegex unknown = {.pattern =
                                     "WARNING: unhandled [\\w-]+ syscall: (\\d{1,9})|unhandled "
                                     "instruction bytes: 0x([0-9A-F]{1,2})"};
    RegexMatch match;
    if (!regex_matches(&unknown, text, &match))
        return;
    g_autofree char *digits = slice_copy(match.groups[match.groups[1].start ? 1 : 2]);
    if (!match.groups[1].start) {
        data->unknown_opcode = (int)g_ascii_strtoll(digits, NULL, 16);
        return;
    }
    g_autofree char *counter = g_strconcat("valgrind.unknown_syscall.", digits, NULL);
    run_data_count(data, counter, 1);
    run_data_warn(data,
                  "valgrind does not know system call %s, and made it fail, so other code may have "
                  "run than without valgrind; a newer valgrind may know it",
                  digits);
}

Notice valgrind_notice_read(LogLine line, RunData *data)
{
    Slice detail;
    int64_t number = 0;
    Notice notice = log_line_notice(line, &detail);
    if (notice == NOTICE_NONE)
        note_what_is_unknown(line.text, data);
    if (notice == NOTICE_NONE)
        keep_remark(line.text, data);
    else if (notice == NOTICE_SIGNAL && number_parse(detail, &number) && is_crash(number))
        data->crash_signal = (int)number;
    else if (notice == NOTICE_SETUID)
        run_data_fail(data,
                      "valgrind refuses to run %.*s, as it is setuid or has capabilities; "
                      "measure a plain copy of it",
                      (int)detail.length, detail.start);
    return notice;
}
