#include "run/collect/function_phases.h"

#include "model/profile/function_pattern.h"
#include "model/profile/stacks.h"

enum { MOST_NEAR = 4, LONGEST_NAME = 100, MOST_EDITS = 2 };

static size_t count_edits(const char *first, const char *second)
{
    size_t length = MIN(strlen(second), LONGEST_NAME);
    size_t row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *first; first++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (*first != second[i - 1]);
            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* In small letters, without parameters or what it is a member of. */
static char *shorten(const char *name)
{
    g_autofree char *plain = g_ascii_strdown(name, -1);
    char *end = strrchr(plain, '(');
    if (end && g_str_has_suffix(plain, ")"))
        *end = '\0';
    const char *start = plain + strlen(plain);
    while (start > plain && !strchr(":.\\", start[-1]))
        start--;
    return g_strstrip(g_strdelimit(g_strndup(start, LONGEST_NAME), "*", ' '));
}

/* The same short name comes first, then one that is a little misspelt, then one that holds it. */
static char *list_near_names(const Profile *profile, const char *pattern)
{
    g_autofree char *wanted = shorten(pattern);
    g_autoptr(GPtrArray) near = g_ptr_array_new();
    for (size_t edits = 0; edits <= MOST_EDITS + 1 && *wanted; edits++) {
        for (uint32_t row = 0; row < cost_map_count(&profile->functions) && near->len < MOST_NEAR;
             row++) {
            const char *name = profile_text(profile, profile_function(profile, row).name);
            g_autofree char *known = shorten(name);
            bool is_near = edits > MOST_EDITS
                               ? strstr(known, wanted) != NULL
                               : 2 * edits < strlen(wanted) && count_edits(wanted, known) == edits;
            if (is_near && !g_str_has_suffix(name, "'2") && !g_ptr_array_find(near, name, NULL))
                g_ptr_array_add(near, (void *)name);
        }
    }
    g_ptr_array_add(near, NULL);
    return g_strjoinv(", ", (char **)near->pdata);
}

/* An inlined function has no call of its own that the engine could keep from being folded. */
static bool is_cut_off(const Profile *profile, int32_t frame)
{
    for (int32_t above = frame; above != NO_FRAME; above = profile_frame(profile, above).parent)
        if (strcmp(profile_text(
                       profile,
                       profile_function(profile, profile_frame(profile, above).function).name),
                   FOLDED_FRAMES) == 0)
            return true;
    return false;
}

static void add_phase(PhaseTree *tree, const char *pattern, const int64_t *inclusive, RunData *data)
{
    const Profile *profile = data->profile;
    g_autofree bool *is_within = function_pattern_find_frames(profile, pattern);
    size_t width = profile->samples.width;
    int64_t costs[EVENT_LIMIT + 1] = {0};
    bool is_whole = true;
    for (int32_t frame = 0; is_within && frame < (int32_t)cost_map_count(&profile->frames);
         frame++) {
        int32_t parent = profile_frame(profile, frame).parent;
        const int64_t *own = inclusive + (size_t)frame * width;
        if (!is_within[frame] || (parent != NO_FRAME && is_within[parent]))
            continue;
        costs_add(costs, own, width, 1);
        is_whole &= own[width - 1] > 0 || own[0] == 0 || !is_cut_off(profile, frame);
    }
    if (costs[0] == 0) {
        g_autofree char *near = list_near_names(profile, pattern);
        run_data_fail(data,
                      "no function named %s ran%s%s%s; if it is inlined or the program is "
                      "stripped, build with -g",
                      pattern, *near ? " (these did: " : "", near, *near ? ")" : "");
    } else if (!is_whole) {
        run_data_fail(
            data,
            "%s is inlined in calls that are past the limit on stacks; keep it from being inlined",
            pattern);
    } else if (g_hash_table_contains(tree->by_path, pattern)) {
        run_data_fail(
            data,
            "%s is both a function to measure and another phase; add a * to the function's name",
            pattern);
    } else {
        PhaseCall *call = NULL;
        Phase *phase = phase_tree_call(tree, NULL, pattern, &call);
        phase->is_function = true;
        phase->tally.counts = events_to_counts(&profile->events, costs);
        phase->tally.counts.calls = costs[width - 1] > 0 ? costs[width - 1] : NO_NUMBER;
        if (call)
            g_ptr_array_remove_index(tree->calls, tree->calls->len - 1);
    }
}

void function_phases_add(PhaseTree *tree, char *const *patterns, RunData *data)
{
    if (!*patterns || data->error)
        return;
    g_autofree int64_t *inclusive = data->profile ? stacks_inclusive_costs(data->profile) : NULL;
    if (!inclusive)
        run_data_fail(data, "it has no profile in which to find %s", *patterns);
    for (char *const *pattern = patterns; inclusive && *pattern; pattern++)
        add_phase(tree, *pattern, inclusive, data);
}
