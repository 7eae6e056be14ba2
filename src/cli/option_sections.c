#include "cli/option_sections.h"

/* A command with more options shows them under headings. */
enum { MOST_WITHOUT_HEADINGS = 20, MOST_PER_HEADING = 12 };

typedef struct {
    const char *heading;
    SettingKey keys[MOST_PER_HEADING];
} Section;

/* An option that no section lists is in the first. */
static const Section sections[] = {
    {"Options", {KEY_NONE}},
    {"Judging a change", {KEY_baseline, KEY_limit, KEY_ignore_setup, KEY_no_timing}},
    {"What to measure",
     {KEY_phases, KEY_phase_log, KEY_function, KEY_counter, KEY_counters_from, KEY_profiles,
      KEY_data, KEY_php_functions, KEY_c_functions}},
    {"Which benchmarks, and how often",
     {KEY_list, KEY_filter, KEY_shard, KEY_jobs, KEY_runs, KEY_warmup, KEY_iterations}},
    {"How a benchmark runs",
     {KEY_interpreter, KEY_jit, KEY_timeout, KEY_stdin, KEY_expect, KEY_show_output, KEY_env,
      KEY_keep_env, KEY_seed}},
    {"Web requests to PHP", {KEY_requests, KEY_url, KEY_method, KEY_header, KEY_body}},
    {"Other commits", {KEY_revisions, KEY_every, KEY_build, KEY_copy, KEY_incremental, KEY_fresh}},
    {"The measuring tool", {KEY_tool, KEY_I1, KEY_D1, KEY_LL, KEY_valgrind, KEY_valgrind_arg}},
};

static const Section *find_section(const Option *option)
{
    for (const Section *section = sections; section < sections + G_N_ELEMENTS(sections); section++)
        for (size_t i = 0; i < MOST_PER_HEADING; i++)
            if (section->keys[i] == option->key)
                return section;
    return sections;
}

static int compare_sections(const void *left, const void *right)
{
    return (int)(find_section(*(const Option *const *)left) -
                 find_section(*(const Option *const *)right));
}

void options_sort_by_section(GPtrArray *options)
{
    if (options->len > MOST_WITHOUT_HEADINGS)
        g_ptr_array_sort(options, compare_sections);
}

const char *option_heading(const GPtrArray *options, size_t index)
{
    return (options->len > MOST_WITHOUT_HEADINGS ? find_section(options->pdata[index]) : sections)
        ->heading;
}
