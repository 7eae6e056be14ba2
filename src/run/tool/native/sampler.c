#include "run/tool/native/sampler.h"

#include "base/threads.h"
#include "model/profile/stacks.h"
#include "run/tool/native/stack_reader.h"
#include "store/source_hashes.h"

enum { INTERVAL_US = 250 };

typedef struct {
    int64_t weight_ns;
    GArray *frames; /* of CodePlace, innermost first */
} StackSample;

/* While `thread` runs, it alone uses the rest. */
struct Sampler {
    Profile *profile;
    CodeMap *code;
    GArray *samples;       /* of StackSample */
    GHashTable *readers;   /* from a process to its StackReader */
    GHashTable *run_times; /* from a thread to the int64_t that it had run at its last sample */
    GThread *thread;
    pid_t root;
    int must_stop;
};

static void clear_sample(void *sample)
{
    g_array_unref(((StackSample *)sample)->frames);
}

Sampler *sampler_new(void)
{
    Sampler *sampler = g_new(Sampler, 1);
    Profile *profile = profile_new(PROFILE_LINES);
    profile_set_events(profile, &(Events){1, {SAMPLED_EVENT}});
    profile->has_unknown_calls = true;
    *sampler =
        (Sampler){profile, code_map_new(profile), g_array_new(FALSE, FALSE, sizeof(StackSample)),
                  g_hash_table_new_full(NULL, NULL, NULL, stack_reader_free),
                  .run_times = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_array_set_clear_func(sampler->samples, clear_sample);
    return sampler;
}

void sampler_free(Sampler *sampler)
{
    code_map_free(sampler->code);
    profile_free(sampler->profile);
    g_array_unref(sampler->samples);
    g_hash_table_unref(sampler->readers);
    g_hash_table_unref(sampler->run_times);
    g_free(sampler);
}

/* A sample stands for the time that its thread has run since the one before. */
static int64_t take_run_time(const Sampler *sampler, pid_t process, pid_t thread)
{
    g_autofree char *times = thread_read_file(process, thread, "schedstat");
    int64_t now = g_ascii_strtoll(times, NULL, 10);
    const int64_t *last = g_hash_table_lookup(sampler->run_times, GINT_TO_POINTER(thread));
    int64_t since = last ? MAX(now - *last, 0) : 0;
    g_hash_table_insert(sampler->run_times, GINT_TO_POINTER(thread), g_memdup2(&now, sizeof now));
    return since;
}

/* A thread that sleeps is left alone, since a stop makes some calls fail. */
static void sample_thread(pid_t process, pid_t thread, void *context)
{
    const Sampler *sampler = context;
    StackReader *reader = g_hash_table_lookup(sampler->readers, GINT_TO_POINTER(process));
    if (!reader)
        g_hash_table_insert(sampler->readers, GINT_TO_POINTER(process),
                            reader = stack_reader_new(process, sampler->code));
    StackSample sample = {.frames = stack_reader_read(reader, thread)};
    sample.weight_ns = take_run_time(sampler, process, thread);
    if (sample.frames)
        g_array_append_val(sampler->samples, sample);
}

/* The pauses vary, so that they cannot fall in step with a loop. */
static void *keep_sampling(void *context)
{
    Sampler *sampler = context;
    while (!g_atomic_int_get(&sampler->must_stop)) {
        threads_visit_runnable(sampler->root, sample_thread, sampler);
        g_usleep((gulong)g_random_int_range(INTERVAL_US / 2, INTERVAL_US * 3 / 2));
    }
    return NULL;
}

void sampler_watch(Sampler *sampler, pid_t root)
{
    if (sampler->thread)
        return;
    sampler->root = root;
    sampler->must_stop = false;
    sampler->thread = g_thread_new("sampler", keep_sampling, sampler);
}

void sampler_stop(Sampler *sampler)
{
    g_atomic_int_set(&sampler->must_stop, true);
    g_clear_pointer(&sampler->thread, g_thread_join);
    g_hash_table_remove_all(sampler->readers);
    g_hash_table_remove_all(sampler->run_times);
}

size_t sampler_count(const Sampler *sampler)
{
    return sampler->samples->len;
}

/* Goes from a line of the caller to this position, through the calls that are inlined there. */
static SampleKey enter(const Sampler *sampler, SampleKey caller, int32_t position)
{
    if (position == NO_FRAME)
        return caller;
    FrameKey place = code_map_position(sampler->code, position);
    caller = enter(sampler, caller, place.parent);
    FrameKey frame = {caller.frame, place.function, caller.file, caller.line};
    return (SampleKey){
        (int32_t)cost_map_insert(&sampler->profile->frames, (CostKey){.frame = frame}), place.file,
        place.line, 0};
}

static uint32_t find_outermost_function(const Sampler *sampler, int32_t position)
{
    FrameKey place = code_map_position(sampler->code, position);
    return place.parent == NO_FRAME ? place.function
                                    : find_outermost_function(sampler, place.parent);
}

/* A return address lies after its call, and a stopped thread is just past its slow instruction. */
static int32_t find_position(const Sampler *sampler, CodePlace place, bool is_innermost)
{
    int32_t before = code_map_find(sampler->code, place.mapping, place.address - 1);
    int32_t at = is_innermost ? code_map_find(sampler->code, place.mapping, place.address) : before;
    bool is_same_function =
        before != NO_FRAME && at != NO_FRAME &&
        find_outermost_function(sampler, before) == find_outermost_function(sampler, at);
    return is_same_function ? before : at;
}

static void add_sample(const Sampler *sampler, const GArray *frames, int64_t cost)
{
    SampleKey key = {.frame = NO_FRAME};
    for (size_t i = frames->len; i-- > 0;)
        key = enter(sampler, key,
                    find_position(sampler, g_array_index(frames, CodePlace, i), i == 0));
    if (key.frame == NO_FRAME)
        return;
    uint32_t row = cost_map_insert(&sampler->profile->samples, (CostKey){.sample = key});
    *cost_map_row(&sampler->profile->samples, row) += cost;
}

Profile *sampler_take_profile(Sampler *sampler, int64_t total_ns)
{
    const StackSample *samples = (const StackSample *)sampler->samples->data;
    int64_t sum = 0;
    for (size_t i = 0; i < sampler->samples->len; i++)
        sum += samples[i].weight_ns;
    for (size_t i = 0; sum > 0 && i < sampler->samples->len; i++)
        add_sample(sampler, samples[i].frames,
                   number_scale(total_ns, (double)samples[i].weight_ns / (double)sum));
    if (sum == 0 || !stacks_sum_up(sampler->profile))
        return NULL;
    source_hashes_add(sampler->profile);
    return g_steal_pointer(&sampler->profile);
}
