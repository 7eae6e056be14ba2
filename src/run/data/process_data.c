#include "run/data/process_data.h"

#include "base/short_name.h"
#include "model/profile/stacks.h"

typedef struct {
    uint32_t group;
    bool is_defined;
    bool
        is_past_allocators; /* a POINTER_RETURNED has come from the function that wants the block */
} Owner;

struct ProcessData {
    RecordedData *recorded;
    OwnSites *sites;
    ProcessProfile *profile;
    GArray *owners;
    CodeMapping mapping;
};

ProcessData *process_data_new(RecordedData *recorded, OwnSites *sites, ProcessProfile *profile)
{
    ProcessData *process = g_new(ProcessData, 1);
    *process =
        (ProcessData){recorded, sites, profile, .owners = g_array_new(FALSE, TRUE, sizeof(Owner))};
    return process;
}

void process_data_free(ProcessData *process)
{
    if (process)
        g_array_unref(process->owners);
    g_free(process);
}

static Owner *find_owner(const ProcessData *process, uint64_t number)
{
    Owner *owner =
        number < process->owners->len ? &g_array_index(process->owners, Owner, number) : NULL;
    return owner && owner->is_defined ? owner : NULL;
}

static FunctionKey function_of(const Profile *profile, Site site)
{
    return profile_function(profile, profile_frame(profile, site.frame).function);
}

static char *name_function(const Profile *profile, Site site)
{
    return short_name(profile_text(profile, function_of(profile, site).name));
}

/* One line may allocate several types, which then mostly differ in their calls or their sizes. */
static uint32_t add_heap(const ProcessData *process, Site site, uint64_t size)
{
    const Profile *profile = process->recorded->profile;
    Site own = own_sites_find_allocation(process->sites, site);
    bool is_script = *profile->language;
    uint64_t way = (size <= LARGEST_STRUCT || own.line == 0) && !is_script ? size : 0;
    Site built_in = own;
    for (Site inner = site; inner.frame != own.frame;) {
        FrameKey key = profile_frame(profile, inner.frame);
        way = (way * 31 + key.function) * UINT64_C(0x9e3779b97f4a7c15) + key.line;
        built_in = inner;
        inner.frame = key.parent;
    }
    g_autofree char *function = name_function(profile, own);
    g_autofree char *callee =
        is_script && built_in.frame != own.frame ? name_function(profile, built_in) : NULL;
    g_autofree char *name =
        g_strconcat(DATA_OF_HEAP, function, callee ? " by " : NULL, callee, NULL);
    uint64_t line = cost_map_insert(
        &process->recorded->lines,
        (CostKey){.line = {profile_frame(profile, own.frame).function, own.file, own.line, 0}});
    return recorded_data_add_group(
        process->recorded, (CostKey){.words = {line << 8 | OWNER_HEAP, way}},
        (Group){OWNER_HEAP, .object = {.name = name,
                                       own.line != 0 ? profile_text(profile, own.file) : NULL,
                                       own.line}});
}

static uint32_t add_frame(const ProcessData *process, Site site)
{
    const Profile *profile = process->recorded->profile;
    g_autofree char *function = name_function(profile, site);
    g_autofree char *name = g_strconcat(DATA_OF_FRAME, function, NULL);
    const char *file = profile_text(profile, function_of(profile, site).file);
    return recorded_data_add_group(
        process->recorded,
        (CostKey){.words = {OWNER_FRAME, profile_frame(profile, site.frame).function}},
        (Group){OWNER_FRAME, .object = {.name = name, strcmp(file, "???") != 0 ? file : NULL}});
}

static uint32_t add_rest(const ProcessData *process, OwnerKind kind)
{
    const char *name = kind == OWNER_KIND_COUNT                     ? "{other processes}"
                       : kind == OWNER_STACK || kind == OWNER_FRAME ? DATA_OF_STACK
                       : kind == OWNER_ALLOCATOR                    ? DATA_OF_ALLOCATOR
                                                                    : DATA_OF_OTHER_MEMORY;
    return recorded_data_add_group(process->recorded, (CostKey){.words = {OWNER_OTHER, kind}},
                                   (Group){OWNER_OTHER, .object.name = name});
}

static bool read_owner(ProcessData *process, const void *record)
{
    const EngineOwner *message = record;
    Site site = {NO_FRAME, 0, 0};
    Owner owner = {.is_defined = true};
    if (message->number >= OWNER_LIMIT || message->kind >= OWNER_KIND_COUNT ||
        (message->context != 0 &&
         !process_profile_locate(process->profile, message->context, process->mapping, 0, &site)))
        return false;
    if (process_profile_is_other(process->profile))
        owner.group = add_rest(process, OWNER_KIND_COUNT);
    else if (message->kind == OWNER_VARIABLE)
        owner.is_defined =
            recorded_data_find_variable(process->recorded, message->variable, &owner.group);
    else if (site.frame == NO_FRAME)
        owner.group = add_rest(process, (OwnerKind)message->kind);
    else
        owner.group = message->kind == OWNER_HEAP ? add_heap(process, site, message->first_size)
                                                  : add_frame(process, site);
    g_array_set_size(process->owners, MAX(process->owners->len, message->number + 1));
    g_array_index(process->owners, Owner, message->number) = owner;
    return owner.is_defined;
}

static bool read_owner_costs(ProcessData *process, const void *record)
{
    const EngineOwnerCosts *message = record;
    const Owner *owner = find_owner(process, message->owner);
    if (!owner)
        return false;
    Group *group = recorded_group(process->recorded, owner->group);
    if (group->kind == OWNER_HEAP && message->least_size != 0) {
        group->least_size = group->least_size != 0 ? MIN(group->least_size, message->least_size)
                                                   : message->least_size;
        group->most_size = MAX(group->most_size, message->most_size);
        group->size_step = common_divisor(group->size_step, message->size_step);
    }
    CostMap *reuses = &process->recorded->reuses;
    uint32_t row = cost_map_insert(
        reuses, (CostKey){.words = {owner->group, process_profile_find_phase(
                                                      process->profile, message->origin.thread)}});
    return costs_add(cost_map_row(reuses, row), (const int64_t *)message->uses, REUSE_COUNT_COUNT,
                     1);
}

static bool read_use(ProcessData *process, const void *record)
{
    const EngineDataUse *message = record;
    const Owner *owner = find_owner(process, message->owner);
    Site site;
    if (!owner || !process_profile_locate(process->profile, message->origin.context,
                                          process->mapping, message->address, &site))
        return false;
    RecordedData *recorded = process->recorded;
    bool is_sharing = message->counts[DATA_FALSE_SHARING] > 0;
    LineKey line = {.function = UINT32_MAX};
    if (site.frame != NO_FRAME && !is_sharing) {
        site = own_sites_find_access(process->sites, site);
        line = (LineKey){profile_frame(recorded->profile, site.frame).function, site.file,
                         site.line, 0};
    }
    uint32_t instruction = is_sharing               ? (uint32_t)message->offsets.least
                           : message->is_allocating ? 1
                                                    : (uint32_t)message->address;
    recorded_data_add_use(
        recorded,
        (UseKey){instruction, cost_map_insert(&recorded->lines, (CostKey){.line = line}),
                 owner->group,
                 process_profile_find_phase(process->profile, message->origin.thread)},
        message);
    return true;
}

/* Whether the call at this offset hands the block on as it is. */
static bool may_return_block(Owner *owner, Symbols *symbols, uint64_t offset)
{
    SourcePlace places[SOURCE_PLACE_LIMIT];
    bool may = !owner->is_past_allocators;
    owner->is_past_allocators |=
        may && (!symbols || symbols_find(symbols, offset, places) == 0 || !places[0].function ||
                !own_sites_is_allocator(places[0].function));
    return may;
}

static bool read_pointer(ProcessData *process, const void *record)
{
    RecordedPointer found = {*(const EnginePointer *)record, NULL};
    EnginePointer *pointer = &found.pointer;
    Owner *target = find_owner(process, pointer->target);
    const Owner *source =
        pointer->kind == POINTER_IN_DATA ? find_owner(process, pointer->source) : target;
    if (!target || !source || pointer->kind > POINTER_RETURNED)
        return false;
    pointer->target = target->group;
    if (pointer->kind == POINTER_IN_DATA) {
        pointer->source = source->group;
    } else {
        uint64_t offset = pointer->source - process->mapping.start + process->mapping.offset;
        found.symbols = code_map_symbols(process->recorded->code, process->mapping);
        if ((pointer->kind == POINTER_RETURNED &&
             !may_return_block(target, found.symbols, offset)) ||
            !found.symbols)
            return true;
        pointer->source = symbols_code_address(found.symbols, offset);
    }
    g_array_append_val(process->recorded->pointers, found);
    return true;
}

bool process_data_read(ProcessData *process, EngineMessage message, CodeMapping mapping, Slice body)
{
    static const struct {
        size_t size;
        bool (*read)(ProcessData *process, const void *record);
    } records[] = {
        [ENGINE_OWNERS] = {sizeof(EngineOwner), read_owner},
        [ENGINE_OWNER_COSTS] = {sizeof(EngineOwnerCosts), read_owner_costs},
        [ENGINE_DATA_USES] = {sizeof(EngineDataUse), read_use},
        [ENGINE_POINTERS] = {sizeof(EnginePointer), read_pointer},
    };
    union {
        EngineOwner owner;
        EngineOwnerCosts costs;
        EngineDataUse use;
        EnginePointer pointer;
    } record;
    process->mapping = mapping;
    for (size_t size = records[message].size; body.length >= size; body = slice_skip(body, size))
        if (!records[message].read ||
            !records[message].read(process, memcpy(&record, body.start, size)))
            return false;
    return body.length == 0;
}
