#include "run/profile/process_profile.h"

#include "model/profile/stacks.h"

#define OTHER_PROCESSES "{other processes}"

enum { CALLS = ENGINE_EVENT_COUNT };

typedef struct {
    Site site;
    bool is_defined;
    bool is_call; /* the code that runs in it is not of the frame, but called from there */
} Context;

/* The instructions of a stretch that have one position. */
typedef struct {
    int32_t position;
    uint32_t accesses[ACCESS_KIND_COUNT];
    uint32_t ticks, allocations;
    uint8_t branch, is_entry;
} Part;

typedef struct {
    uint32_t first, count;
} Stretch;

struct ProcessProfile {
    EngineProfile *recorded;
    ThreadPhases *phases;
    GArray *contexts, *stretches,
        *script_functions; /* by their numbers; the last has a row plus 1 */
    GArray *parts;
    GArray *peak;   /* of PeakShare, as they arrive */
    uint64_t ticks; /* so far */
    CodeMapping mapping;
    Site other_processes; /* in the profile of a script, once it is needed */

    /* Of the last cost in this message. */
    int64_t thread;
    StringId phase;
};

ProcessProfile *process_profile_new(EngineProfile *recorded, ThreadPhases *phases)
{
    ProcessProfile *process = g_new(ProcessProfile, 1);
    *process = (ProcessProfile){recorded,
                                phases,
                                g_array_new(FALSE, TRUE, sizeof(Context)),
                                g_array_new(FALSE, TRUE, sizeof(Stretch)),
                                g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                                .parts = g_array_new(FALSE, FALSE, sizeof(Part)),
                                .peak = g_array_new(FALSE, FALSE, sizeof(PeakShare)),
                                .other_processes.frame = NO_FRAME};
    return process;
}

void process_profile_free(ProcessProfile *process)
{
    if (!process)
        return;
    g_array_unref(process->contexts);
    g_array_unref(process->stretches);
    g_array_unref(process->script_functions);
    g_array_unref(process->parts);
    g_array_unref(process->peak);
    g_free(process);
}

static void make_room(GArray *array, uint64_t index)
{
    if (index >= array->len)
        g_array_set_size(array, (guint)index + 1);
}

static const Context *find_context(const ProcessProfile *process, uint32_t number)
{
    const Context *context =
        number < process->contexts->len ? &g_array_index(process->contexts, Context, number) : NULL;
    return context && context->is_defined ? context : NULL;
}

static Site add_frame(const ProcessProfile *process, Site caller, uint32_t function)
{
    Profile *profile = process->recorded->profile;
    FrameKey key = {caller.frame, function, caller.file, caller.line};
    return (Site){(int32_t)cost_map_insert(&profile->frames, (CostKey){.frame = key}),
                  profile_function(profile, function).file, 0};
}

static Site add_named_frame(const ProcessProfile *process, Site caller, const char *name,
                            const char *object)
{
    return add_frame(process, caller,
                     code_map_add_function(process->recorded->code, name, NULL, object));
}

static const char *name_of(const ProcessProfile *process, int32_t frame)
{
    const Profile *profile = process->recorded->profile;
    return frame != NO_FRAME
               ? profile_text(
                     profile,
                     profile_function(profile, profile_frame(profile, frame).function).name)
               : "";
}

/* Code with no symbols, such as a JIT's, is one frame however often it calls itself. */
static bool is_in_frame(const ProcessProfile *process, const Context *context, uint32_t function)
{
    int32_t frame = context->site.frame;
    return frame != NO_FRAME &&
           profile_frame(process->recorded->profile, frame).function == function &&
           (!context->is_call || strcmp(name_of(process, frame), "???") == 0);
}

/* A stub's cost goes to the line that calls it. */
static Site locate(const ProcessProfile *process, const Context *context, int32_t position)
{
    if (position == NO_FRAME)
        return context->site.frame != NO_FRAME
                   ? context->site
                   : add_named_frame(process, context->site, NULL, NULL);
    FrameKey key = code_map_position(process->recorded->code, position);
    Site site = key.parent != NO_FRAME
                    ? add_frame(process, locate(process, context, key.parent), key.function)
                : is_in_frame(process, context, key.function)
                    ? context->site
                    : add_frame(process, context->site, key.function);
    return (Site){site.frame, key.file, key.line};
}

/* In the profile of a script, other programs are one sum. */
static int32_t find_position(const ProcessProfile *process, uint64_t address)
{
    return *process->recorded->profile->language
               ? NO_FRAME
               : code_map_find(process->recorded->code, process->mapping, address);
}

static Context define_call(const ProcessProfile *process, const Context *parent,
                           const EngineContext *call)
{
    /* The dynamic linker stands between the first call of a library's function and that function.
     */
    if (call->kind == CONTEXT_JUMP &&
        g_str_has_prefix(name_of(process, parent->site.frame), "_dl_runtime_resolve")) {
        FrameKey linker = profile_frame(process->recorded->profile, parent->site.frame);
        return (Context){{linker.parent, linker.file, linker.line}, true, true};
    }
    return (Context){call->value != 0 ? locate(process, parent, find_position(process, call->value))
                                      : parent->site,
                     true, true};
}

/* A function's first instruction may be that of an inlined call. */
static int32_t find_outermost(const ProcessProfile *process, int32_t position)
{
    while (position != NO_FRAME &&
           code_map_position(process->recorded->code, position).parent != NO_FRAME)
        position = code_map_position(process->recorded->code, position).parent;
    return position;
}

static Context define_function(const ProcessProfile *process, const Context *parent,
                               uint64_t address)
{
    int32_t position = find_outermost(process, find_position(process, address));
    if (position == NO_FRAME)
        return *parent;
    return (Context){add_frame(process, parent->site,
                               code_map_position(process->recorded->code, position).function),
                     true, false};
}

static Context define(const ProcessProfile *process, const Context *parent,
                      const EngineContext *context)
{
    const GArray *functions = process->script_functions;
    switch (context->kind) {
    case CONTEXT_CALL:
    case CONTEXT_JUMP:
        return define_call(process, parent, context);
    case CONTEXT_FUNCTION:
        return define_function(process, parent, context->value);
    case CONTEXT_FOLDED:
        return (Context){add_named_frame(process, parent->site, FOLDED_FRAMES, NULL), true, true};
    case CONTEXT_SCRIPT_LINE:
        return (Context){
            {parent->site.frame, parent->site.file, (uint32_t)context->value}, true, false};
    case CONTEXT_SCRIPT_FUNCTION:
        if (context->value >= functions->len ||
            g_array_index(functions, uint32_t, context->value) == 0)
            return (Context){0};
        return (Context){add_frame(process, parent->site,
                                   g_array_index(functions, uint32_t, context->value) - 1),
                         true, false};
    default:
        return (Context){0};
    }
}

static bool read_context(ProcessProfile *process, const void *record)
{
    static const Context root = {{NO_FRAME, 0, 0}, true, true};
    const EngineContext *message = record;
    const Context *parent = find_context(process, message->parent);
    Context context = message->kind == CONTEXT_ROOT ? root
                      : parent                      ? define(process, parent, message)
                                                    : (Context){0};
    if (message->number >= CONTEXT_LIMIT || !context.is_defined)
        return false;
    make_room(process->contexts, message->number);
    g_array_index(process->contexts, Context, message->number) = context;
    return true;
}

static bool read_instruction(ProcessProfile *process, const void *record)
{
    const EngineInstruction *message = record;
    if (message->stretch >= STRETCH_LIMIT || message->branch >= BRANCH_KIND_COUNT)
        return false;
    make_room(process->stretches, message->stretch);
    Stretch *stretch = &g_array_index(process->stretches, Stretch, message->stretch);
    GArray *parts = process->parts;
    if (message->is_first)
        *stretch = (Stretch){parts->len, 0};
    if (stretch->first + stretch->count != parts->len)
        return false;
    Part fresh = {.position = find_position(process, message->address)};
    if (stretch->count == 0 ||
        g_array_index(parts, Part, parts->len - 1).position != fresh.position) {
        g_array_append_val(parts, fresh);
        stretch->count++;
    }
    Part *part = &g_array_index(parts, Part, parts->len - 1);
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        part->accesses[kind] += message->accesses[kind];
    part->ticks += message->ticks;
    part->allocations += message->allocations;
    part->branch = message->branch;
    part->is_entry = message->is_entry;
    return true;
}

static CostKey sample_key_of(ProcessProfile *process, EngineOrigin origin, Site site)
{
    if (origin.thread != process->thread)
        process->phase = process_profile_find_phase(process, origin.thread);
    process->thread = origin.thread;
    return (CostKey){.sample = {site.frame, site.file, site.line, process->phase}};
}

/* The sums wrap around, which the check of the profile's totals would notice. */
static uint64_t *find_sample(ProcessProfile *process, EngineOrigin origin, Site site)
{
    CostMap *samples = &process->recorded->profile->samples;
    uint32_t row = cost_map_insert(samples, sample_key_of(process, origin, site));
    return (uint64_t *)cost_map_row(samples, row);
}

/* A phase gets the whole cycles that the readings give it. For the last sample that was found. */
static void add_ticks(ProcessProfile *process, uint64_t *costs, uint64_t ticks)
{
    costs[EVENT_TICKS] += ticks;
    uint64_t before = process->ticks / TICKS_PER_CYCLE;
    process->ticks += ticks;
    engine_profile_add_cycles(process->recorded, process->phase,
                              process->ticks / TICKS_PER_CYCLE - before);
}

static Site locate_cost(ProcessProfile *process, const Context *context, int32_t position)
{
    const char *language = process->recorded->profile->language;
    if (!*language)
        return locate(process, context, position);
    if (process->other_processes.frame == NO_FRAME) {
        g_autofree char *object = g_ascii_strdown(language, -1);
        g_autofree char *name = g_strdup_printf("{%s}", object);
        Site root = add_named_frame(process, process->other_processes, name, object);
        process->other_processes = add_named_frame(process, root, OTHER_PROCESSES, object);
    }
    return process->other_processes;
}

static bool read_runs(ProcessProfile *process, const void *record)
{
    const EngineRuns *message = record;
    const Context *context = find_context(process, message->origin.context);
    if (!context || message->stretch >= process->stretches->len)
        return false;
    Stretch stretch = g_array_index(process->stretches, Stretch, message->stretch);
    for (uint32_t i = stretch.first; i < stretch.first + stretch.count; i++) {
        const Part *part = &g_array_index(process->parts, Part, i);
        int32_t position =
            part->is_entry ? find_outermost(process, part->position) : part->position;
        uint64_t *costs =
            find_sample(process, message->origin, locate_cost(process, context, position));
        for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
            costs[access_events[kind].access] += message->runs * part->accesses[kind];
        costs[EVENT_ALLOCATIONS] += message->runs * part->allocations;
        add_ticks(process, costs,
                  message->runs * part->ticks + (part->branch != BRANCH_NONE ? message->ticks : 0));
        costs[CALLS] += part->is_entry ? message->runs : 0;
        events_add_branches(costs, part->branch, message->runs, message->mispredictions);
    }
    return true;
}

static bool read_misses(ProcessProfile *process, const void *record)
{
    const EngineMisses *message = record;
    const Context *context = find_context(process, message->origin.context);
    if (!context || message->kind >= ACCESS_KIND_COUNT)
        return false;
    uint64_t *costs =
        find_sample(process, message->origin,
                    locate_cost(process, context, find_position(process, message->address)));
    events_add_misses(costs, (AccessKind)message->kind, message->first_level, message->last_level);
    add_ticks(process, costs, message->ticks);
    return true;
}

/* With no address, it is that of the context itself. It has NO_FRAME if there is none. */
static Site locate_address(ProcessProfile *process, uint32_t number, uint64_t address)
{
    const Context *context = find_context(process, number);
    return !context       ? (Site){.frame = NO_FRAME}
           : address != 0 ? locate_cost(process, context, find_position(process, address))
                          : context->site;
}

static bool read_context_costs(ProcessProfile *process, const void *record)
{
    const EngineContextCosts *message = record;
    Site site = locate_address(process, message->origin.context, message->address);
    if (site.frame == NO_FRAME)
        return false;
    uint64_t *costs = find_sample(process, message->origin, site);
    EngineCosts others = message->costs;
    others.events[EVENT_TICKS] = 0;
    events_add(costs, &others);
    add_ticks(process, costs, message->costs.events[EVENT_TICKS]);
    costs[CALLS] += message->calls;
    return true;
}

/* The index of a large profile's samples is far larger than the processor's caches. */
static void prefetch_samples(ProcessProfile *process, Slice body)
{
    EngineOrigin origin;
    const size_t size = sizeof(EngineContextCosts);
    for (; body.length >= size; body = slice_skip(body, size)) {
        memcpy(&origin, body.start + offsetof(EngineContextCosts, origin), sizeof origin);
        const Context *context = find_context(process, origin.context);
        if (context)
            cost_map_prefetch(&process->recorded->profile->samples,
                              sample_key_of(process, origin, context->site));
    }
}

static bool read_charge(ProcessProfile *process, const void *record)
{
    const EngineCharge *message = record;
    Site site = locate_address(process, message->origin.context, message->address);
    if (site.frame == NO_FRAME || message->event >= ENGINE_EVENT_COUNT)
        return false;
    if (message->event == EVENT_PEAK_MEMORY) {
        PeakShare share = {{site.frame, site.file, site.line, 0}, message->amount};
        g_array_append_val(process->peak, share);
    } else if (message->event == EVENT_TICKS) {
        add_ticks(process, find_sample(process, message->origin, site), message->amount);
    } else {
        find_sample(process, message->origin, site)[message->event] += message->amount;
    }
    return true;
}

void process_profile_end_program(ProcessProfile *process)
{
    engine_profile_offer_peak(process->recorded, process->peak);
    g_array_set_size(process->peak, 0);
}

static bool read_script_function(ProcessProfile *process, Slice body)
{
    uint64_t number = CONTEXT_LIMIT;
    if (body.length >= sizeof number)
        memcpy(&number, body.start, sizeof number);
    if (number >= CONTEXT_LIMIT)
        return false;
    body = slice_skip(body, sizeof number);
    Slice language = slice_take_until(&body, '\0');
    g_autofree char *object = g_ascii_strdown(language.start, (gssize)language.length);
    g_autofree char *name = slice_copy(slice_take_until(&body, '\0'));
    g_autofree char *file = slice_copy(body);
    make_room(process->script_functions, number);
    g_array_index(process->script_functions, uint32_t, number) =
        code_map_add_function(process->recorded->code, name, file, object) + 1;
    return true;
}

bool process_profile_read(ProcessProfile *process, EngineMessage message, CodeMapping mapping,
                          Slice body)
{
    static const struct {
        size_t size;
        bool (*read)(ProcessProfile *process, const void *record);
    } records[] = {
        [ENGINE_CONTEXTS] = {sizeof(EngineContext), read_context},
        [ENGINE_STRETCHES] = {sizeof(EngineInstruction), read_instruction},
        [ENGINE_RUNS] = {sizeof(EngineRuns), read_runs},
        [ENGINE_MISSES] = {sizeof(EngineMisses), read_misses},
        [ENGINE_CONTEXT_COSTS] = {sizeof(EngineContextCosts), read_context_costs},
        [ENGINE_CHARGES] = {sizeof(EngineCharge), read_charge},
    };
    if (message == ENGINE_SCRIPT_FUNCTION)
        return read_script_function(process, body);
    if (message >= G_N_ELEMENTS(records) || !records[message].read)
        return false;
    process->mapping = mapping;
    process->thread = -1;
    if (message == ENGINE_CONTEXT_COSTS)
        prefetch_samples(process, body);
    union {
        EngineContext context;
        EngineInstruction instruction;
        EngineRuns runs;
        EngineMisses misses;
        EngineContextCosts costs;
        EngineCharge charge;
    } record;
    for (size_t size = records[message].size; body.length >= size; body = slice_skip(body, size))
        if (!records[message].read(process, memcpy(&record, body.start, size)))
            return false;
    return body.length == 0;
}

bool process_profile_locate(ProcessProfile *process, uint32_t context, CodeMapping mapping,
                            uint64_t address, Site *site)
{
    process->mapping = mapping;
    *site = locate_address(process, context, address);
    return find_context(process, context) != NULL;
}

StringId process_profile_find_phase(ProcessProfile *process, uint32_t thread)
{
    return engine_profile_phase(process->recorded,
                                thread_phases_innermost(process->phases, thread));
}

bool process_profile_is_other(const ProcessProfile *process)
{
    return *process->recorded->profile->language && process->script_functions->len == 0;
}
