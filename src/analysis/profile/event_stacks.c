#include "analysis/profile/event_stacks.h"

#include "model/profile/stacks.h"

EventStacks *event_stacks_new(void)
{
    EventStacks *stacks = g_new(EventStacks, 1);
    *stacks = (EventStacks){g_array_new(FALSE, FALSE, sizeof(FrameKey)),
                            g_array_new(FALSE, FALSE, sizeof(Sample))};
    return stacks;
}

void event_stacks_free(EventStacks *stacks)
{
    if (!stacks)
        return;
    g_array_unref(stacks->frames);
    g_array_unref(stacks->samples);
    g_free(stacks);
}

int32_t event_stacks_add_frame(EventStacks *stacks, FrameKey key)
{
    return (int32_t)g_array_append_val(stacks->frames, key)->len - 1;
}

void event_stacks_add_sample(EventStacks *stacks, Sample sample)
{
    if (sample.cost != 0 || sample.calls != 0)
        g_array_append_val(stacks->samples, sample);
}

GHashTable *event_stacks_index_phases(const Profile *profile)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GString) path = g_string_new("");
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++) {
        for (g_string_assign(path, profile_text(profile, profile->samples.keys[row].sample.phase));
             path->len > 0;) {
            GArray *rows = g_hash_table_lookup(index, path->str);
            if (!rows)
                g_hash_table_insert(index, g_strdup(path->str),
                                    rows = g_array_new(FALSE, FALSE, sizeof row));
            g_array_append_val(rows, row);
            const char *slash = strrchr(path->str, '/');
            g_string_truncate(path, slash ? (size_t)(slash - path->str) : 0);
        }
    }
    return index;
}

bool event_stacks_find_phase(GHashTable *index, const Profile *profile, const char *phase)
{
    if (g_hash_table_contains(index, phase))
        return true;
    g_autofree bool *is_within = stacks_find_unmarked_phase(profile, phase);
    if (!is_within)
        return false;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++)
        if (is_within[profile->samples.keys[row].sample.frame])
            g_array_append_val(rows, row);
    g_hash_table_insert(index, g_strdup(phase), rows);
    return true;
}

/* A phase gets only its own frames, so that the time for many phases stays that for all samples. */
static int32_t copy_frames(EventStacks *stacks, const Profile *profile, int32_t frame,
                           GHashTable *copies)
{
    g_autoptr(GArray) missing = NULL;
    void *copy = GINT_TO_POINTER(NO_FRAME);
    for (; frame != NO_FRAME &&
           !g_hash_table_lookup_extended(copies, GINT_TO_POINTER(frame), NULL, &copy);
         frame = profile_frame(profile, frame).parent)
        missing =
            g_array_append_val(missing ? missing : g_array_new(FALSE, FALSE, sizeof frame), frame);
    int32_t parent = frame != NO_FRAME ? GPOINTER_TO_INT(copy) : NO_FRAME;
    for (size_t i = missing ? missing->len : 0; i-- > 0;) {
        FrameKey key = profile_frame(profile, g_array_index(missing, int32_t, i));
        key.parent = parent;
        parent = event_stacks_add_frame(stacks, key);
        g_hash_table_insert(copies, GINT_TO_POINTER(g_array_index(missing, int32_t, i)),
                            GINT_TO_POINTER(parent));
    }
    return parent;
}

EventStacks *event_stacks_select(const Profile *profile, const EventColumn *event,
                                 const GArray *rows)
{
    EventStacks *stacks = event_stacks_new();
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    if (!rows)
        g_array_append_vals(stacks->frames, profile->frames.keys, cost_map_count(&profile->frames));
    for (uint32_t i = 0; i < (rows ? rows->len : cost_map_count(&profile->samples)); i++) {
        uint32_t row = rows ? g_array_index(rows, uint32_t, i) : i;
        SampleKey key = profile->samples.keys[row].sample;
        const int64_t *costs = cost_map_row(&profile->samples, row);
        event_stacks_add_sample(
            stacks,
            (Sample){rows ? copy_frames(stacks, profile, key.frame, copies) : key.frame, key.file,
                     key.line, event_column_cost(event, costs), costs[profile->events.count]});
    }
    return stacks;
}

/* What the calls tell of a library function. */
typedef struct {
    double whole;      /* its cost with its calls */
    double back, next; /* the share of that in the user's functions, as in a comparison for qsort */
    bool is_called;    /* by the user's code, however indirectly */
} Library;

static Library *follow_libraries(const Profile *profile, const EventColumn *event,
                                 const bool *is_own)
{
    enum { DEEPEST = 32 };
    uint32_t count = cost_map_count(&profile->functions);
    Library *libraries = g_new0(Library, count + 1);
    g_autoptr(GArray) inner = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t function = 0; function < count; function++)
        libraries[function].whole =
            (double)event_column_cost(event, cost_map_row(&profile->functions, function));
    for (uint32_t row = 0; row < cost_map_count(&profile->calls); row++) {
        CallKey call = profile->calls.keys[row].call;
        libraries[call.callee].is_called |= is_own[call.caller];
        if (is_own[call.caller] || call.caller == call.callee)
            continue;
        g_array_append_val(inner, row);
        libraries[call.caller].whole +=
            (double)event_column_cost(event, cost_map_row(&profile->calls, row));
    }
    for (int depth = 0; depth < DEEPEST; depth++) {
        for (size_t i = 0; i < inner->len; i++) {
            uint32_t row = g_array_index(inner, uint32_t, i);
            CallKey call = profile->calls.keys[row].call;
            double share = is_own[call.callee] ? 1 : libraries[call.callee].back;
            libraries[call.callee].is_called |= libraries[call.caller].is_called;
            if (share > 0)
                libraries[call.caller].next +=
                    share * (double)event_column_cost(event, cost_map_row(&profile->calls, row));
        }
        for (Library *library = libraries; library < libraries + count; library++) {
            library->back = library->whole > 0 ? CLAMP(library->next / library->whole, 0, 1) : 0;
            library->next = 0;
        }
    }
    return libraries;
}

EventStacks *event_stacks_sketch(const Profile *profile, const EventColumn *event,
                                 const bool *is_own)
{
    EventStacks *stacks = event_stacks_new();
    g_autofree Library *libraries = follow_libraries(profile, event, is_own);
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++)
        event_stacks_add_frame(stacks, (FrameKey){NO_FRAME, function, 0, 0});
    for (uint32_t row = 0; row < cost_map_count(&profile->lines); row++) {
        LineKey key = profile->lines.keys[row].line;
        if (is_own[key.function] || !libraries[key.function].is_called)
            event_stacks_add_sample(
                stacks, (Sample){(int32_t)key.function, key.file, key.line,
                                 event_column_cost(event, cost_map_row(&profile->lines, row)), 0});
    }
    for (uint32_t row = 0; row < cost_map_count(&profile->calls); row++) {
        CallKey call = profile->calls.keys[row].call;
        if (!is_own[call.caller] || is_own[call.callee])
            continue;
        int64_t cost = event_column_cost(event, cost_map_row(&profile->calls, row));
        cost -= number_scale(cost, libraries[call.callee].back);
        int32_t frame = event_stacks_add_frame(
            stacks, (FrameKey){(int32_t)call.caller, call.callee, call.file, call.line});
        event_stacks_add_sample(stacks, (Sample){frame, 0, 0, cost, 0});
    }
    return stacks;
}

OwnLine *event_stacks_find_own(const EventStacks *stacks, const bool *is_own)
{
    OwnLine *lines = g_new(OwnLine, stacks->frames->len + 1);
    for (int32_t frame = 0; frame < (int32_t)stacks->frames->len; frame++) {
        FrameKey key = event_stacks_frame(stacks, frame);
        lines[frame] = (OwnLine){frame, 0, 0, NO_FRAME};
        if (is_own[key.function] || key.parent == NO_FRAME)
            continue;
        if (is_own[event_stacks_frame(stacks, key.parent).function])
            lines[frame] = (OwnLine){key.parent, key.file, key.line, frame};
        else if (lines[key.parent].callee != NO_FRAME)
            lines[frame] = lines[key.parent];
    }
    return lines;
}
