#include "run/data/layouts.h"

enum { AGREEING_PERCENT = 75, LONGEST_HEADER = 64, MOST_ROUNDS = 8, MOST_CANDIDATES = 16 };

/* Only groups with this share of the misses get a type, and those that lead to them. */
enum { LEAST_SHARE = 5000, MOST_HOPS = 2 };

typedef struct {
    RecordedData *data;
    bool *is_wanted;    /* by group */
    GArray **sightings; /* by group; NULL for none */
} Typing;

bool layout_fold(Layout layout, uint64_t *offset)
{
    bool is_inside = *offset >= layout.start;
    *offset = layout.is_array ? *offset % layout.type->size : *offset - layout.start;
    return is_inside;
}

static const EnginePointer *pointer_at(const RecordedData *data, size_t index)
{
    return &g_array_index(data->pointers, RecordedPointer, index).pointer;
}

static bool *choose_groups(const RecordedData *data)
{
    int64_t misses = 0;
    bool *is_wanted = g_new(bool, data->groups->len + 1);
    for (size_t i = 0; i < data->groups->len; i++)
        misses += recorded_group(data, i)->misses;
    for (size_t i = 0; i < data->groups->len; i++)
        is_wanted[i] = recorded_group(data, i)->misses > 0 &&
                       recorded_group(data, i)->misses >= misses / LEAST_SHARE;
    for (size_t hop = 0; hop < MOST_HOPS; hop++)
        for (size_t i = 0; i < data->pointers->len; i++)
            if (pointer_at(data, i)->kind == POINTER_IN_DATA)
                is_wanted[pointer_at(data, i)->source] |= is_wanted[pointer_at(data, i)->target];
    return is_wanted;
}

static bool has_open_end(const Type *type)
{
    return type->fields->len > 0 &&
           g_array_index(type->fields, Field, type->fields->len - 1).size == 0;
}

static void define_variable(const RecordedData *data, Group *group)
{
    DebugInfo *info =
        group->symbols && !*data->profile->language ? symbols_debug_info(group->symbols) : NULL;
    Dwarf_Die *variable = info ? debug_info_find_variable(info, group->address) : NULL;
    if (!variable)
        return;
    SourcePlace place = debug_info_find_declaration(info, variable);
    if (place.file) {
        group->object.file = recorded_data_keep_text(data, place.file);
        group->object.line = place.line;
    }
    const Type *type = types_find_of(data->types, info, variable);
    group->layout = (Layout){type, 0, type && !has_open_end(type)};
}

static GArray *sightings_of(const Typing *typing, uint32_t group)
{
    if (!typing->sightings[group])
        typing->sightings[group] = g_array_new(FALSE, FALSE, sizeof(Sighting));
    return typing->sightings[group];
}

static void add_locals(const Typing *typing)
{
    RecordedData *data = typing->data;
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func((GDestroyNotify)locals_free);
    g_auto(CostMap) numbers;
    cost_map_init(&numbers, 1);
    for (size_t i = 0; i < data->pointers->len; i++) {
        const RecordedPointer *found = &g_array_index(data->pointers, RecordedPointer, i);
        DebugInfo *info = found->symbols && typing->is_wanted[found->pointer.target]
                              ? symbols_debug_info(found->symbols)
                              : NULL;
        if (!info)
            continue;
        uint32_t number =
            cost_map_insert(&numbers, (CostKey){.words = {(uintptr_t)info, found->pointer.source}});
        if (number == known->len)
            g_ptr_array_add(known, locals_new(data->types, info, found->pointer.source));
        locals_find(known->pdata[number], &found->pointer,
                    recorded_group(data, found->pointer.target)->size_step,
                    sightings_of(typing, found->pointer.target));
    }
}

static Layout fit(const Group *group, Sighting sighting)
{
    const Type *type = sighting.type;
    /* One into the middle of a small block is more likely to a member. A pool may have room left.
     */
    bool is_element = sighting.offset == 0
                          ? group->size_step % type->size == 0
                          : sighting.offset % type->size == 0 && group->most_size > LARGEST_STRUCT;
    if (is_element && !has_open_end(type))
        return (Layout){type, 0, true};
    bool fits = type->is_struct && sighting.offset <= LONGEST_HEADER &&
                sighting.offset + type->size <= group->least_size;
    return (Layout){fits ? type : NULL, sighting.offset, false};
}

/* It may point to a member, or to the first struct as a smaller one, as C does for a base. */
static bool agrees(Layout layout, Sighting sighting)
{
    const Type *type = layout.type;
    if (sighting.offset == layout.start && type->is_struct && sighting.type->size < type->size)
        return true;
    if (!layout_fold(layout, &sighting.offset) || (sighting.offset == 0 && sighting.type == type))
        return true;
    for (size_t i = 0; i < type->parts->len; i++) {
        Field part = g_array_index(type->parts, Field, i);
        if (part.offset == sighting.offset && part.name == sighting.type->name)
            return true;
    }
    const Field *field = type_find_field(type, sighting.offset);
    if (!field || !sighting.type->is_struct)
        return field && (field->has_any_parts || field->offset == sighting.offset);
    uint64_t end = field->size > 0 ? field->offset + field->size : sighting.offset + type->size;
    return field->has_any_parts && !field->has_only_numbers &&
           sighting.offset + sighting.type->size <= end;
}

static int compare_sizes(const void *left, const void *right)
{
    const Type *a = ((const Sighting *)left)->type;
    const Type *b = ((const Sighting *)right)->type;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->is_struct != b->is_struct ? b->is_struct - a->is_struct : strcmp(a->name, b->name);
}

static Layout choose(const Group *group, GArray *sightings)
{
    g_array_sort(sightings, compare_sizes);
    Layout tried = {0};
    for (size_t i = 0, tries = 0; i < sightings->len && tries < MOST_CANDIDATES; i++) {
        Layout layout = fit(group, g_array_index(sightings, Sighting, i));
        if (!layout.type || (layout.type == tried.type && layout.start == tried.start &&
                             layout.is_array == tried.is_array))
            continue;
        tried = layout;
        tries++;
        size_t agreeing = 0;
        for (size_t other = 0; other < sightings->len; other++)
            agreeing += agrees(layout, g_array_index(sightings, Sighting, other));
        if (agreeing * 100 >= (size_t)sightings->len * AGREEING_PERCENT)
            return layout;
    }
    return (Layout){0};
}

/* NULL unless the pointer lies in a group with a type. `offset` gets its place in that. */
static const Type *find_holder(const RecordedData *data, const EnginePointer *pointer,
                               uint64_t *offset)
{
    Layout layout = pointer->kind == POINTER_IN_DATA ? recorded_group(data, pointer->source)->layout
                                                     : (Layout){0};
    *offset = (uint64_t)pointer->place;
    return layout.type && layout_fold(layout, offset) ? layout.type : NULL;
}

/* Returns whether it has found any. `is_used` marks those of earlier rounds. */
static bool follow_pointers(const Typing *typing, bool *is_used)
{
    const RecordedData *data = typing->data;
    bool has_found = false;
    for (size_t i = 0; i < data->pointers->len; i++) {
        const EnginePointer *pointer = pointer_at(data, i);
        uint64_t offset = 0;
        const Type *holder = !is_used[i] && typing->is_wanted[pointer->target]
                                 ? find_holder(data, pointer, &offset)
                                 : NULL;
        Sighting sighting = {holder ? types_find_target(data->types, holder, offset) : NULL,
                             pointer->target_offset};
        if (sighting.type) {
            g_array_append_val(sightings_of(typing, pointer->target), sighting);
            has_found = is_used[i] = true;
        }
    }
    return has_found;
}

static void find_holders(const RecordedData *data)
{
    g_autofree bool *has_others = g_new0(bool, data->groups->len + 1);
    for (size_t i = 0; i < data->pointers->len; i++) {
        const EnginePointer *pointer = pointer_at(data, i);
        Group *group = recorded_group(data, pointer->target);
        uint64_t offset = 0;
        const Type *holder = find_holder(data, pointer, &offset);
        if (pointer->kind != POINTER_IN_DATA || !group->layout.type)
            continue;
        const Field *field = holder ? type_find_field(holder, offset) : NULL;
        g_autofree char *name = field ? g_strconcat(holder->name, ".", field->name, NULL) : NULL;
        const char *kept = recorded_data_keep_text(data, name);
        has_others[pointer->target] |= !field || field->has_any_parts ||
                                       holder == group->layout.type ||
                                       group->most_size != group->layout.type->size ||
                                       (*group->object.holder && group->object.holder != kept);
        group->object.holder = has_others[pointer->target] ? profile_text(data->profile, 0) : kept;
    }
}

void layouts_find(RecordedData *data)
{
    size_t count = data->groups->len;
    g_autofree bool *is_wanted = choose_groups(data);
    g_autofree GArray **sightings = g_new0(GArray *, count + 1);
    g_autofree bool *is_used = g_new0(bool, data->pointers->len + 1);
    Typing typing = {data, is_wanted, sightings};
    for (size_t i = 0; i < count; i++)
        if (is_wanted[i])
            define_variable(data, recorded_group(data, i));
    add_locals(&typing);
    for (size_t round = 0; round < MOST_ROUNDS && (follow_pointers(&typing, is_used) || round == 0);
         round++)
        for (size_t i = 0; i < count; i++)
            if (sightings[i] && recorded_group(data, i)->kind == OWNER_HEAP &&
                recorded_group(data, i)->least_size > 0)
                recorded_group(data, i)->layout = choose(recorded_group(data, i), sightings[i]);
    find_holders(data);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&sightings[i], g_array_unref);
}
