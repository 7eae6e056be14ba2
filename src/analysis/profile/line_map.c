#include "analysis/profile/line_map.h"

#include "analysis/profile/align_lines.h"
#include "analysis/profile/event_stacks.h"
#include "model/profile/own_code.h"
#include "model/profile/stacks.h"

#define ANY_FUNCTION UINT32_MAX

/* One side's lines, to be aligned. */
typedef struct {
    GArray *lines;    /* of AlignedLine */
    GArray *places;   /* of LineKey, with a pair or ANY_FUNCTION for the function */
    uint32_t *starts; /* by the StringId of a file with hashes: the index of its line 1 */
    GArray *unhashed; /* the rows of `used` in files without hashes, sorted */
    CostMap used;     /* by pair, file and line: the cost in the first event */
} Version;

static const GArray *find_hashes(const Profile *profile, StringId file)
{
    return g_hash_table_lookup(profile->sources, GUINT_TO_POINTER(file));
}

static void list_used_lines(Version *version, const Pairing *pairing, Side side)
{
    const Profile *profile = pairing->profiles[side];
    cost_map_init(&version->used, 1);
    for (uint32_t row = 0; row < cost_map_count(&profile->lines) + cost_map_count(&profile->calls);
         row++) {
        bool is_call = row >= cost_map_count(&profile->lines);
        CostKey key = is_call ? profile->calls.keys[row - cost_map_count(&profile->lines)]
                              : profile->lines.keys[row];
        LineKey line =
            is_call ? (LineKey){key.call.caller, key.call.file, key.call.line, 0} : key.line;
        if (line.line == 0)
            continue;
        line.function = pairing_pair_of(pairing, side, line.function);
        uint32_t used = cost_map_insert(&version->used, (CostKey){.line = line});
        if (!is_call)
            costs_add(cost_map_row(&version->used, used), cost_map_row(&profile->lines, row), 1, 1);
    }
}

static const char *name_in_folder(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* A file is the later one of the same path, or else the one that has its functions. */
static void name_files(LineMap *map, Version versions[SIDE_COUNT])
{
    const Pairing *pairing = map->pairing;
    g_autofree StringId *homes = g_new0(StringId, pairing->pairs->len + 1);
    for (Side side = SIDE_COUNT; side-- > 0;) {
        const Profile *profile = pairing->profiles[side];
        size_t later_count = string_pool_count(map->files);
        StringId *files = map->file_of[side] =
            g_new0(StringId, string_pool_count(profile->strings));
        for (StringId id = 0; id < string_pool_count(profile->strings); id++)
            files[id] = string_pool_add(map->files, string_pool_slice(profile->strings, id));
        for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++) {
            StringId *home = &homes[pairing_pair_of(pairing, side, function)];
            StringId *file = &files[profile_function(profile, function).file];
            if (side == SIDE_AFTER)
                *home = *file;
            else if (*file >= later_count && *home != 0)
                *file = *home;
        }
        list_used_lines(&versions[side], pairing, side);
    }
}

/* Where a function's lines lie as they did, equal costs on different lines are chance. */
static uint64_t hash_shape(const Version *version, const GArray *rows, size_t first)
{
    LineKey start = version->used.keys[g_array_index(rows, uint32_t, first)].line;
    uint64_t hash = 0;
    for (size_t i = first; i < rows->len; i++) {
        LineKey place = version->used.keys[g_array_index(rows, uint32_t, i)].line;
        if (place.function != start.function || place.file != start.file)
            break;
        hash = hash_mix(hash + 1, place.line - start.line);
    }
    return hash;
}

static void add_line(Version *version, uint32_t group, uint64_t hash, LineKey place)
{
    AlignedLine line = {group, (uint32_t)hash, NO_PARTNER, false};
    g_array_append_val(version->lines, line);
    g_array_append_val(version->places, place);
}

/* Its start is line 0, with a hash that no text has. PHP ends a script on a line after the last. */
static void add_hashed_files(const LineMap *map, Version *version, Side side)
{
    const Profile *profile = map->pairing->profiles[side];
    for (StringId file = 0; file < string_pool_count(profile->strings); file++) {
        const GArray *hashes = find_hashes(profile, file);
        if (!hashes)
            continue;
        StringId group = map->file_of[side][file];
        add_line(version, group, UINT16_MAX + 1 + group, (LineKey){ANY_FUNCTION, file, 0, 0});
        version->starts[file] = version->lines->len;
        for (uint32_t i = 0; i <= hashes->len; i++)
            add_line(version, group,
                     i < hashes->len ? g_array_index(hashes, uint16_t, i) : UINT32_MAX - group,
                     (LineKey){ANY_FUNCTION, file, i + 1, 0});
    }
}

static int compare_places(const void *left, const void *right, void *used)
{
    LineKey a = ((const CostMap *)used)->keys[*(const uint32_t *)left].line;
    LineKey b = ((const CostMap *)used)->keys[*(const uint32_t *)right].line;
    if (a.function != b.function)
        return a.function < b.function ? -1 : 1;
    if (a.file != b.file)
        return a.file < b.file ? -1 : 1;
    return (a.line > b.line) - (a.line < b.line);
}

/* Whether the line starts the run of its function's lines in its file. */
static bool find_group(const LineMap *map, const Version *version, Side side, size_t index,
                       uint32_t *group)
{
    LineKey place = version->used.keys[g_array_index(version->unhashed, uint32_t, index)].line;
    LineKey last =
        version->used.keys[g_array_index(version->unhashed, uint32_t, index - (index > 0))].line;
    if (index > 0 && place.function == last.function && place.file == last.file)
        return false;
    const char *file = string_pool_text(map->files, map->file_of[side][place.file]);
    *group = (uint32_t)hash_mix(place.function + 1, g_str_hash(name_in_folder(file)));
    return true;
}

static void list_unhashed(const LineMap *map, Version *version, Side side, CostMap *shapes)
{
    for (uint32_t row = 0; row < cost_map_count(&version->used); row++)
        if (version->starts[version->used.keys[row].line.file] == 0)
            g_array_append_val(version->unhashed, row);
    g_array_sort_with_data(version->unhashed, compare_places, &version->used);
    uint32_t group = 0;
    for (size_t i = 0; i < version->unhashed->len; i++) {
        if (!find_group(map, version, side, i, &group))
            continue;
        uint32_t row = cost_map_insert(shapes, (CostKey){.words = {group}});
        cost_map_row(shapes, row)[side] += (uint32_t)hash_shape(version, version->unhashed, i);
    }
}

/* Without its text, a line is known by its cost, among the lines of its function that ran. */
static void add_unhashed(const LineMap *map, Version *version, Side side, CostMap *shapes)
{
    uint32_t group = 0;
    uint32_t first_line = 0;
    bool has_same_shape = false;
    for (size_t i = 0; i < version->unhashed->len; i++) {
        uint32_t row = g_array_index(version->unhashed, uint32_t, i);
        LineKey place = version->used.keys[row].line;
        if (find_group(map, version, side, i, &group)) {
            const int64_t *shape =
                cost_map_row(shapes, cost_map_insert(shapes, (CostKey){.words = {group}}));
            has_same_shape = shape[SIDE_BEFORE] == shape[SIDE_AFTER];
            first_line = place.line;
            add_line(version, group, group, (LineKey){place.function, place.file, 0, 0});
        }
        uint64_t mark =
            has_same_shape ? place.line - first_line : (uint64_t)*cost_map_row(&version->used, row);
        add_line(version, group, hash_mix(group, mark), place);
    }
}

static void note_moves(LineMap *map, const Version versions[SIDE_COUNT])
{
    const Version *before = &versions[SIDE_BEFORE];
    for (size_t i = 0; i < before->lines->len; i++) {
        int32_t partner = g_array_index(before->lines, AlignedLine, i).partner;
        if (partner == NO_PARTNER)
            continue;
        LineKey target = g_array_index(versions[SIDE_AFTER].places, LineKey, partner);
        uint32_t row = cost_map_insert(
            &map->moves, (CostKey){.line = g_array_index(before->places, LineKey, i)});
        cost_map_row(&map->moves, row)[0] = map->file_of[SIDE_AFTER][target.file];
        cost_map_row(&map->moves, row)[1] = target.line;
    }
}

/* A file that only one side ran may well be as it was. */
static bool *find_shared_files(const LineMap *map, const Version *other, Side side)
{
    bool *is_shared = g_new0(bool, string_pool_count(map->files));
    for (StringId file = 0; file < string_pool_count(map->pairing->profiles[!side]->strings);
         file++)
        is_shared[map->file_of[!side][file]] |= other->starts[file] != 0;
    return is_shared;
}

/* A function reaches from the first to the last of its lines that ran. */
static void note_edits(LineMap *map, const Version versions[SIDE_COUNT], Side side,
                       bool *is_file_edited)
{
    const Version *version = &versions[side];
    g_autofree bool *is_shared = find_shared_files(map, &versions[!side], side);
    g_autofree uint32_t *edits_before = g_new0(uint32_t, version->lines->len + 1);
    for (size_t i = 0; i < version->lines->len; i++) {
        LineKey place = g_array_index(version->places, LineKey, i);
        StringId file = map->file_of[side][place.file];
        bool is_edit = place.function == ANY_FUNCTION && is_shared[file] &&
                       !g_array_index(version->lines, AlignedLine, i).is_same;
        edits_before[i + 1] = edits_before[i] + is_edit;
        is_file_edited[file] |= is_edit;
        if (is_edit && side == SIDE_AFTER)
            cost_map_insert(&map->edited_lines, (CostKey){.words = {file, place.line}});
    }
    g_auto(CostMap) firsts;
    cost_map_init(&firsts, 1);
    for (uint32_t row = 0; row < cost_map_count(&version->used); row++) {
        LineKey place = version->used.keys[row].line;
        const GArray *hashes = version->starts[place.file] != 0
                                   ? find_hashes(map->pairing->profiles[side], place.file)
                                   : NULL;
        if (!hashes || place.line > hashes->len)
            continue;
        int64_t index = version->starts[place.file] + place.line - 1;
        uint32_t found =
            cost_map_insert(&firsts, (CostKey){.line = {place.function, place.file, 0, 0}});
        int64_t *first = cost_map_row(&firsts, found);
        *first = *first != 0 ? *first : index;
        map->is_edited[place.function] |=
            edits_before[MAX(*first, index) + 1] > edits_before[MIN(*first, index)];
    }
}

static void find_own_code(LineMap *map, const Version versions[SIDE_COUNT])
{
    g_autofree bool *is_file_edited = g_new0(bool, string_pool_count(map->files));
    for (Side side = 0; side < SIDE_COUNT; side++)
        note_edits(map, versions, side, is_file_edited);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Profile *profile = map->pairing->profiles[side];
        map->is_own[side] = own_code_find(profile);
        for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++)
            map->is_own[side][function] |=
                is_file_edited[map->file_of[side][profile_function(profile, function).file]];
    }
}

LineMap *line_map_new(const Pairing *pairing)
{
    LineMap *map = g_new(LineMap, 1);
    *map =
        (LineMap){pairing, string_pool_new(), .is_edited = g_new0(bool, pairing->pairs->len + 1)};
    map->has_stacks = profile_has_stacks(pairing->profiles[SIDE_BEFORE]) &&
                      profile_has_stacks(pairing->profiles[SIDE_AFTER]);
    map->causes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    cost_map_init(&map->moves, 2);
    cost_map_init(&map->edited_lines, 1);
    Version versions[SIDE_COUNT];
    name_files(map, versions);
    g_auto(CostMap) shapes;
    cost_map_init(&shapes, SIDE_COUNT);
    bool has_hashes = g_hash_table_size(pairing->profiles[SIDE_BEFORE]->sources) > 0 &&
                      g_hash_table_size(pairing->profiles[SIDE_AFTER]->sources) > 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Version *version = &versions[side];
        map->phases[side] = event_stacks_index_phases(pairing->profiles[side]);
        version->lines = g_array_new(FALSE, FALSE, sizeof(AlignedLine));
        version->places = g_array_new(FALSE, FALSE, sizeof(LineKey));
        version->starts = g_new0(uint32_t, string_pool_count(pairing->profiles[side]->strings));
        if (has_hashes)
            add_hashed_files(map, version, side);
        version->unhashed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        list_unhashed(map, version, side, &shapes);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_unhashed(map, &versions[side], side, &shapes);
    lines_align((GArray *[]){versions[SIDE_BEFORE].lines, versions[SIDE_AFTER].lines});
    note_moves(map, versions);
    find_own_code(map, versions);
    for (Version *version = versions; version < versions + SIDE_COUNT; version++) {
        g_array_unref(version->lines);
        g_array_unref(version->places);
        g_array_unref(version->unhashed);
        g_free(version->starts);
        cost_map_clear(&version->used);
    }
    return map;
}

void line_map_free(LineMap *map)
{
    if (!map)
        return;
    string_pool_free(map->files);
    cost_map_clear(&map->moves);
    cost_map_clear(&map->edited_lines);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_hash_table_unref(map->phases[side]);
        g_free(map->is_own[side]);
        g_free(map->file_of[side]);
    }
    g_hash_table_unref(map->causes);
    g_free(map->is_edited);
    g_free(map);
}

SharedLine line_map_find(const LineMap *map, Side side, LineKey line)
{
    SharedLine same = {map->file_of[side][line.file], line.line, false};
    if (side == SIDE_AFTER || line.line == 0)
        return same;
    uint32_t row = 0;
    if (cost_map_find(&map->moves, (CostKey){.line = {ANY_FUNCTION, line.file, line.line, 0}},
                      &row) ||
        cost_map_find(&map->moves,
                      (CostKey){.line = {pairing_pair_of(map->pairing, side, line.function),
                                         line.file, line.line, 0}},
                      &row))
        return (SharedLine){(StringId)cost_map_row(&map->moves, row)[0],
                            (uint32_t)cost_map_row(&map->moves, row)[1], false};
    same.is_gone = true;
    return same;
}

bool line_map_is_edited(const LineMap *map, SharedLine line)
{
    uint32_t row = 0;
    return line.is_gone ||
           cost_map_find(&map->edited_lines, (CostKey){.words = {line.file, line.line}}, &row);
}
