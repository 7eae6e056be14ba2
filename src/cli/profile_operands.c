#include "cli/profile_operands.h"

#include "analysis/results/batch_picker.h"
#include "base/timestamp.h"
#include "cli/batch_names.h"
#include "cli/profile_options.h"
#include "model/profile/stacks.h"
#include "parse/callgrind.h"
#include "store/kept_profiles.h"
#include "store/row_formats.h"

const Option profile_source_options[] = {
    {KEY_phase, 0, "NAME", "take only the costs of this phase, with those within it"},
    {KEY_filter, 0, "REGEX", "pick one benchmark of a history by its name"},
    {KEY_before, 0, "BATCH",
     "a history's earlier batch: a label, a commit, branch or tag, or a date such as 2026-12-05"},
    {KEY_after, 0, "BATCH", "its later or only batch (default: the latest)"},
    {0},
};

/* A pipe can be read only once, and is taken for a profile. */
static bool is_history(const char *path)
{
    g_autoptr(Input) input =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_open(path, NULL) : NULL;
    return input && row_format_find(input)->origin == ROWS_OF_BENCHCLI;
}

static bool read_history(const char *path, BatchPicker *picker, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    return input && row_format_find(input)->read(input, batch_picker_add, picker, error);
}

static bool check_one_benchmark(const Results *rows, const char *path, GError **error)
{
    for (size_t i = 1; i < rows->len; i++) {
        const char *first = ((const Result *)rows->pdata[0])->benchmark;
        const char *other = ((const Result *)rows->pdata[i])->benchmark;
        if (strcmp(first, other) != 0)
            return error_set(error,
                             "%s has several benchmarks, such as %s and %s; pick one with --filter",
                             path, first, other);
    }
    return true;
}

static char *find_profile(const Results *rows, const char *path, const char *selector,
                          GError **error)
{
    if (rows->len == 0 && selector)
        error_set(error,
                  "%s has no batch of that benchmark with the label, revision or date \"%s\"", path,
                  selector);
    else if (rows->len == 0)
        error_set(error, "%s has no rows, or none that match --filter", path);
    if (rows->len == 0 || !check_one_benchmark(rows, path, error))
        return NULL;
    for (size_t i = 0; i < rows->len; i++)
        if (*((const Result *)rows->pdata[i])->profile)
            return kept_profile_path(path, ((const Result *)rows->pdata[i])->profile);
    const Result *row = rows->pdata[0];
    error_set(error, "%s has no profile of %s from %s; run it with --profiles DIR", path,
              row->benchmark, timestamp_format(row->time_utc).text);
    return NULL;
}

/* `earlier` may be NULL. It gets the profile of the batch before, if there is such a batch. */
static char *pick_from_history(const char *path, Settings *settings, SettingKey key, char **earlier,
                               GError **error)
{
    g_autoptr(Regex) filter = NULL;
    if (!profile_view_pattern(settings, KEY_filter, &filter, error) ||
        !batch_name_resolve(settings, key, path, error))
        return NULL;
    const char *selector = settings_text(settings, key, NULL);
    g_autoptr(BatchPicker) picker = batch_picker_new(selector, filter);
    g_autoptr(Results) rows =
        read_history(path, picker, error) ? batch_picker_latest(picker) : NULL;
    g_autofree char *profile = rows ? find_profile(rows, path, selector, error) : NULL;
    if (!profile || !earlier)
        return g_steal_pointer(&profile);
    g_autoptr(BatchPicker) older = batch_picker_new(NULL, filter);
    batch_picker_stop_at(older, picker);
    g_autoptr(Results) old_rows =
        read_history(path, older, error) ? batch_picker_earlier(older, rows, false) : NULL;
    if (!old_rows || (old_rows->len > 0 && !(*earlier = find_profile(old_rows, path, NULL, error))))
        return NULL;
    return g_steal_pointer(&profile);
}

static bool check_no_picking(const Settings *settings, const char *path, GError **error)
{
    static const SettingKey keys[] = {KEY_filter, KEY_before, KEY_after};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (settings_find(settings, keys[i]))
            return error_set(error, "--%s picks from a history, and %s is none",
                             setting_name(keys[i]), path);
    return true;
}

static char *resolve(const char *operand, Settings *settings, SettingKey key, GError **error)
{
    return is_history(operand) ? pick_from_history(operand, settings, key, NULL, error)
                               : g_strdup(operand);
}

static ProfileDetail detail_for_phase(const Settings *settings, ProfileDetail detail)
{
    return settings_find(settings, KEY_phase) ? detail | PROFILE_AND_STACKS : detail;
}

static Profile *keep_phase(Profile *loaded, const Settings *settings, GError **error)
{
    g_autoptr(Profile) profile = loaded;
    const char *phase = settings_text(settings, KEY_phase, NULL);
    return profile && (!phase || stacks_keep_typed_phase(profile, phase, error))
               ? g_steal_pointer(&profile)
               : NULL;
}

Profile *profile_operands_load_sum(const Arguments *arguments, ProfileDetail detail, GError **error)
{
    Settings *settings = arguments->settings;
    char **paths = arguments->operands;
    g_autofree char *picked = NULL;
    if (!paths[1] && is_history(paths[0])) {
        if (settings_find(settings, KEY_before))
            error_set(error, "--before is for a difference; pick one batch with --after");
        if (*error || !(picked = pick_from_history(paths[0], settings, KEY_after, NULL, error)))
            return NULL;
    } else if (!check_no_picking(settings, paths[0], error)) {
        return NULL;
    }
    return keep_phase(callgrind_load_for_viewing(picked ? (char *[]){picked, NULL} : paths,
                                                 detail_for_phase(settings, detail), error),
                      settings, error);
}

void profile_pair_clear(ProfilePair *pair)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&pair->sides[side], profile_free);
}

static bool find_pair(const Arguments *arguments, char **before, char **after, GError **error)
{
    Settings *settings = arguments->settings;
    const char *first = arguments->operands[0];
    const char *last = arguments->operands[arguments->operands[1] ? 1 : 0];
    if (!is_history(first) && !is_history(last) && !check_no_picking(settings, first, error))
        return false;
    if (first != last || settings_find(settings, KEY_before))
        return (*before = resolve(first, settings, KEY_before, error)) &&
               (*after = resolve(last, settings, KEY_after, error));
    *after = is_history(first) ? pick_from_history(first, settings, KEY_after, before, error)
                               : g_strdup(first);
    return *after != NULL;
}

bool profile_operands_load_pair(const Arguments *arguments, ProfileDetail detail, bool needs_both,
                                ProfilePair *pair, GError **error)
{
    const Settings *settings = arguments->settings;
    g_autofree char *before = NULL;
    g_autofree char *after = NULL;
    if (!find_pair(arguments, &before, &after, error))
        return false;
    if (!before && needs_both)
        return error_set(
            error,
            "%s has nothing to compare with; give two profiles, or a history with two batches",
            arguments->operands[0]);
    detail = detail_for_phase(settings, detail);
    if (before && !(pair->sides[SIDE_BEFORE] =
                        keep_phase(callgrind_load_one(before, detail, error), settings, error)))
        return false;
    pair->sides[SIDE_AFTER] = keep_phase(callgrind_load_one(after, detail, error), settings, error);
    return pair->sides[SIDE_AFTER] != NULL;
}
