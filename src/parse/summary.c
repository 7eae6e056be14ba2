#include "parse/summary.h"

#include "base/regex.h"
#include "base/text.h"

typedef struct {
    const char *subject;
    const char *noun;
    MetricId total, first, second;
} Row;

#define WHOLE(total) METRIC_##total, METRIC_COUNT, METRIC_COUNT
#define SPLIT(total, first, second) METRIC_##total, METRIC_##first, METRIC_##second

enum { ROW_I, ROW_I1, ROW_LLI, ROW_D, ROW_D1, ROW_LLD, ROW_LL, ROW_LL_MISS, ROW_COUNT = 10 };

/* In the order in which valgrind prints them. */
static const Row rows[ROW_COUNT] = {
    [ROW_I] = {"I", "refs", WHOLE(instruction)},
    [ROW_I1] = {"I1", "misses", WHOLE(instruction_l1_miss)},
    [ROW_LLI] = {"LLi", "misses", WHOLE(instruction_l2_miss)},
    [ROW_D] = {"D", "refs", SPLIT(data, data_read, data_write)},
    [ROW_D1] = {"D1", "misses", SPLIT(data_l1_miss, data_l1_miss_read, data_l1_miss_write)},
    [ROW_LLD] = {"LLd", "misses", SPLIT(data_l2_miss, data_l2_miss_read, data_l2_miss_write)},
    [ROW_LL] = {"LL", "refs", SPLIT(l2, l2_read, l2_write)},
    [ROW_LL_MISS] = {"LL", "misses", SPLIT(l2_miss, l2_miss_read, l2_miss_write)},
    {"", "Branches", SPLIT(branch, branch_conditional, branch_indirect)},
    {"", "Mispredicts",
     SPLIT(branch_misprediction, branch_conditional_misprediction, branch_indirect_misprediction)},
};

LogLine log_line_split(Slice line)
{
    /*
     * Processes that share a log write a command letter by letter, so another's whole line may
     * follow it. The last mark on a line is therefore the one that counts.
     */
    static FixedRegex mark = {.pattern = "(==|--|\\*\\*)(?:\\d+:\\d\\d:\\d\\d:\\d\\d\\.\\d+ )?"
                                         "(\\d{1,9})\\1(?:\\h|$)"};
    LogLine split = {.source = LOG_UNMARKED, .text = line};
    for (RegexMatch match;
         split.source != LOG_CLIENT && regex_matches(&mark, split.text, &match);) {
        char kind = match.groups[1].start[0];
        split.source = kind == '=' ? LOG_MESSAGE : kind == '-' ? LOG_DEBUG : LOG_CLIENT;
        number_parse(match.groups[2], &split.pid);
        split.text =
            slice_between(match.groups[0].start + match.groups[0].length, line.start + line.length);
    }
    return split;
}

Notice log_line_notice(LogLine line, Slice *detail)
{
    /* One group for each Notice, in the enum's order. */
    static FixedRegex notices = {
        .pattern =
            "^(?:(\\w+), an? .*(?:profiler|detector|tool)|Using Valgrind-([\\w.]+)|Command: (.*)|"
            "Process terminating with default action of signal (\\d+)|"
            "[Ee]rror: can.?(?:no)?t open (.*(?:output|data) file.*)|"
            "Warning: Can't execute setuid.*executable: (.*))"};
    RegexMatch match;
    if (line.source != LOG_MESSAGE || !regex_matches(&notices, line.text, &match))
        return NOTICE_NONE;
    Notice notice = NOTICE_BANNER;
    while (!match.groups[notice].start)
        notice++;
    *detail = match.groups[notice];
    return notice;
}

Summary summary_empty(void)
{
    return (Summary){.counts = counts_unmeasured()};
}

/* The oldest versions call three rows "L2 misses", and only their place tells them apart. */
static size_t place_old_label(const Summary *summary, bool padded, bool split)
{
    size_t passed = summary->rows_passed;
    if (passed > ROW_I && passed <= ROW_LLI && !split)
        return ROW_LLI;
    if (passed > ROW_D && passed <= ROW_LLD && (padded || summary->has_old_labels))
        return ROW_LLD;
    return ROW_LL_MISS;
}

static size_t find_row(Slice subject, Slice noun)
{
    g_autofree char *modern = subject.start ? slice_copy(subject) : g_strdup("");
    if (g_str_has_prefix(modern, "L2"))
        modern[1] = 'L';
    size_t row = 0;
    while (row < ROW_COUNT &&
           !(strcmp(rows[row].subject, modern) == 0 && slice_equals(noun, rows[row].noun)))
        row++;
    return row;
}

static SummaryStep reject(LogLine line, const char *problem, GError **error)
{
    g_autofree char *excerpt = text_excerpt(slice_trim(line.text));
    error_set(error, "\"%s\" %s; use the log as valgrind wrote it", excerpt, problem);
    return SUMMARY_DAMAGED;
}

static SummaryStep store(Summary *summary, const Row *row, const RegexMatch *numbers, LogLine line,
                         GError **error)
{
    int64_t *values = summary->counts.values;
    if (!number_parse_grouped(numbers->groups[1], &values[row->total]))
        return reject(line, "overflows 64 bits", error);
    if (row->first == METRIC_COUNT)
        return SUMMARY_ROW_ADDED;
    if (!numbers->groups[2].start)
        return numbers->groups[4].start ? reject(line, "is cut off", error) : SUMMARY_ROW_ADDED;
    if (!number_parse_grouped(numbers->groups[2], &values[row->first]) ||
        !number_parse_grouped(numbers->groups[3], &values[row->second]) ||
        values[row->total] - values[row->first] != values[row->second])
        return reject(line, "does not add up", error);
    return SUMMARY_ROW_ADDED;
}

/*
 * To keep from dividing by 0, valgrind prints 1 indirect branch where none ran. A real first one is
 * always mispredicted, which tells the two apart.
 */
static void remove_phantom_branch(Counts *counts)
{
    if (counts->branch_indirect == 1 && counts->branch_indirect_misprediction == 0) {
        counts->branch_indirect--;
        counts->branch--;
    }
}

#define NUMBER "(\\d{1,3}(?:,\\d{3})++|\\d++)"

SummaryStep summary_add(Summary *summary, LogLine line, GError **error)
{
    static FixedRegex label = {
        .pattern =
            "^[\\s>*|#`/-]*+(?:([ID]1?|L[L2][id]?)(\\s++))?(refs|misses|Branches|Mispredicts):"
            "\\s*+(.*)"};
    /* The look-ahead keeps out prose such as "52m", "1.5 million" or "3%". */
    static FixedRegex counts = {
        .pattern =
            "^" NUMBER
            "(?![\\w%]|[.,']\\d|,$| \\d{3}\\b|\\s*(?i:%|[kmgb]|bn|thousand|[mb]illion)\\b)"
            "(?:\\s*\\(\\s*" NUMBER "\\s*(?:rd|cond)\\s*\\+\\s*" NUMBER "\\s*(?:wr|ind)\\s*\\)|"
            "(\\s*\\([\\d,\\s]*(?:(?:r|rd|c|co|con|cond)[^)]*)?$))?"};
    RegexMatch words;
    RegexMatch numbers;
    if (line.source > LOG_MESSAGE || !regex_matches(&label, line.text, &words))
        return SUMMARY_NO_ROW;
    size_t row = find_row(words.groups[1], words.groups[3]);
    if (row == ROW_COUNT)
        return SUMMARY_NO_ROW;
    if (!regex_matches(&counts, words.groups[4], &numbers))
        return line.source == LOG_MESSAGE ? reject(line, "has no whole count", error)
                                          : SUMMARY_NO_ROW;
    if (row == ROW_LL_MISS && slice_equals(words.groups[1], "L2")) {
        row = place_old_label(summary, words.groups[2].length > 1, numbers.groups[2].start != NULL);
        summary->has_old_labels |= row == ROW_LLI;
    }
    if (row < summary->rows_passed)
        return SUMMARY_IS_OVER;
    summary->rows_passed = row + 1;
    SummaryStep step = store(summary, &rows[row], &numbers, line, error);
    remove_phantom_branch(&summary->counts);
    return step;
}
