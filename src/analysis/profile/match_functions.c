#include "analysis/profile/match_functions.h"

#include "analysis/profile/grouping.h"
#include "analysis/profile/inclusive.h"
#include "base/demangle.h"

#define UNPAIRED UINT32_MAX

/* Takes off what a compiler or a link order adds, which changes from build to build. */
static char *plain_function_name(const Profile *profile, const char *name)
{
    static FixedRegex suffix = {
        .pattern = "(?: \\[clone "
                   "[^]]*\\]|::h[0-9a-f]{16}\\b|(?<=\\w)\\[[0-9a-f]{8,16}\\](?=::)|\\.(?:isra|part|"
                   "constprop|cold|hot|"
                   "lto_priv|llvm|localalias|specialized|__uniq)(?:\\.\\d+)*(?![^.' (]))+"};
    if (name_is_unknown(name))
        return g_strdup("???");
    Slice base = function_base_name(profile, slice_of(name));
    GString *plain = g_string_new("");
    for (RegexMatch match; strpbrk(name, ".:") && regex_matches(&suffix, base, &match);) {
        g_string_append_len(plain, base.start, match.groups[0].start - base.start);
        base =
            slice_between(match.groups[0].start + match.groups[0].length, base.start + base.length);
    }
    g_autofree char *symbol =
        g_string_free(g_string_append_len(plain, base.start, (gssize)base.length), FALSE);
    /* A mangled Rust name holds hashes, which its readable form leaves out. */
    char *readable = *symbol == '_' ? rust_demangle(symbol, 0) : NULL;
    return readable ? readable : g_steal_pointer(&symbol);
}

/* Generated code, such as Twig's templates, has a hash of its source in its name and its path. */
static char *without_hashes(char *text)
{
    static FixedRegex hash = {
        .pattern = "(?:(?<=/)[0-9a-f]{2}/"
                   ")?(?<![0-9a-zA-Z])(?=[a-f]*\\d)(?=\\d*[a-f])[0-9a-f]{16,}+(?![0-9a-zA-Z])"};
    enum { SHORTEST = 16 };
    for (RegexMatch match;
         strlen(text) >= SHORTEST && regex_matches(&hash, slice_of(text), &match);) {
        char *start = text + (match.groups[0].start - text);
        *start = '*';
        memmove(start + 1, start + match.groups[0].length,
                strlen(start + match.groups[0].length) + 1);
    }
    return text;
}

static bool load_side(Pairing *pairing, Side side, const GPtrArray *renames, GError **error)
{
    const Profile *profile = pairing->profiles[side];
    CostMap *functions = &pairing->functions[side];
    cost_map_init(functions, profile->events.count);
    pairing->row_of[side] = g_new(uint32_t, cost_map_count(&profile->functions) + 1);
    pairing->pair_of[side] = g_new(uint32_t, cost_map_count(&profile->functions) + 1);
    for (uint32_t row = 0; row < cost_map_count(&profile->functions); row++) {
        FunctionKey old = profile_function(profile, row);
        g_autofree char *name = plain_function_name(profile, profile_text(profile, old.name));
        const char *texts[] = {name, profile_text(profile, old.file),
                               profile_text(profile, old.object)};
        StringId ids[G_N_ELEMENTS(texts)];
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            g_autofree char *renamed = renames_apply(renames, texts[i], error);
            if (!renamed)
                return false;
            ids[i] = string_pool_add(pairing->strings,
                                     slice_of(i < 2 ? without_hashes(renamed) : renamed));
        }
        uint32_t target = pairing->row_of[side][row] =
            cost_map_insert(functions, (CostKey){.function = {ids[0], ids[1], ids[2], 0}});
        if (!costs_add(cost_map_row(functions, target), cost_map_row(&profile->functions, row),
                       functions->width, 1))
            return costs_set_overflow(error);
    }
    return true;
}

/* The last `count` parts of a path. */
static StringId path_end(StringPool *strings, StringId path, size_t count)
{
    const char *text = string_pool_text(strings, path);
    const char *start = text + strlen(text);
    while (start > text && !(start[-1] == '/' && --count == 0))
        start--;
    return start == text ? path : string_pool_add(strings, slice_of(start));
}

/* PHP puts paths and lines in names: "require::/a/b.php", "{closure:/a/b.php:3-5}". */
static StringId name_without_place(StringPool *strings, StringId name, bool keeps_lines)
{
    static FixedRegex place = {.pattern = "^(.*?:)/(?:.*/)?([^/]*?)(:[\\d-]+\\}.*)?$"};
    RegexMatch match;
    if (!regex_matches(&place, string_pool_slice(strings, name), &match))
        return name;
    g_autoptr(GString) shorter = g_string_new("");
    for (size_t i = 1; i <= (keeps_lines ? 3 : 2) && match.groups[i].start; i++)
        g_string_append_len(shorter, match.groups[i].start, (gssize)match.groups[i].length);
    return string_pool_add(strings, slice_of(shorter->str));
}

/* How much of a function's identity one round of pairing looks at. */
typedef struct {
    size_t file_parts, object_parts; /* 0 to ignore it */
    bool keeps_lines;
} Likeness;

static FunctionKey blur(StringPool *strings, FunctionKey key, Likeness likeness)
{
    bool is_exact = likeness.file_parts == SIZE_MAX && likeness.object_parts == SIZE_MAX;
    return (FunctionKey){
        .name = is_exact ? key.name : name_without_place(strings, key.name, likeness.keeps_lines),
        .file = likeness.file_parts ? path_end(strings, key.file, likeness.file_parts) : 0,
        .object = likeness.object_parts ? path_end(strings, key.object, likeness.object_parts) : 0,
    };
}

/* Pairs the functions that are still unpaired, where exactly one on each side matches. */
static void pair_round(Pairing *pairing, Likeness likeness, uint32_t *partners[SIDE_COUNT])
{
    /* A row holds each side's number of candidates, and then each side's last one. */
    g_auto(CostMap) looks;
    cost_map_init(&looks, 2 * SIDE_COUNT);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const CostMap *functions = &pairing->functions[side];
        for (uint32_t row = 0; row < cost_map_count(functions); row++) {
            if (partners[side][row] != UNPAIRED)
                continue;
            CostKey key = {.function =
                               blur(pairing->strings, functions->keys[row].function, likeness)};
            int64_t *look = cost_map_row(&looks, cost_map_insert(&looks, key));
            look[side]++;
            look[SIDE_COUNT + side] = row;
        }
    }
    for (uint32_t row = 0; row < cost_map_count(&looks); row++) {
        const int64_t *look = cost_map_row(&looks, row);
        for (Side side = 0; side < SIDE_COUNT && look[SIDE_BEFORE] == 1 && look[SIDE_AFTER] == 1;
             side++)
            partners[side][look[SIDE_COUNT + side]] = (uint32_t)look[SIDE_COUNT + !side];
    }
}

static void list_pairs(Pairing *pairing, uint32_t *const partners[SIDE_COUNT])
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const CostMap *functions = &pairing->functions[side];
        for (uint32_t row = 0; row < cost_map_count(functions); row++) {
            uint32_t partner = partners[side][row];
            if (side == SIDE_BEFORE && partner != UNPAIRED)
                continue;
            FunctionKey key = functions->keys[row].function;
            FunctionPair pair = {string_pool_text(pairing->strings, key.name),
                                 string_pool_text(pairing->strings, key.file),
                                 string_pool_text(pairing->strings, key.object),
                                 {NULL, NULL}};
            pair.costs[side] = cost_map_row(functions, row);
            pairing->pair_of[side][row] = pairing->pairs->len;
            if (partner != UNPAIRED) {
                pair.costs[SIDE_BEFORE] = cost_map_row(&pairing->functions[SIDE_BEFORE], partner);
                pairing->pair_of[SIDE_BEFORE][partner] = pairing->pairs->len;
            }
            g_array_append_val(pairing->pairs, pair);
        }
    }
}

static void pair_up(Pairing *pairing)
{
    /* From the strictest match to the loosest. */
    static const Likeness rounds[] = {
        {SIZE_MAX, SIZE_MAX, true},
        {SIZE_MAX, 1, true},
        {4, 1, true},
        {3, 1, true},
        {2, 1, true},
        {1, 1, true},
        {3, 0, true},
        {2, 0, true},
        {1, 0, true},
        {2, 0, false},
        {1, 0, false},
        {0, 1, true},
        {0, 0, true},
    };
    uint32_t *partners[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        size_t size = (cost_map_count(&pairing->functions[side]) + 1) * sizeof(uint32_t);
        partners[side] = memset(g_malloc(size), 0xff, size);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++)
        pair_round(pairing, rounds[i], partners);
    list_pairs(pairing, partners);
    g_free(partners[SIDE_BEFORE]);
    g_free(partners[SIDE_AFTER]);
}

Pairing *pairing_new(const Profile *before, const Profile *after, const GPtrArray *renames,
                     GError **error)
{
    g_autoptr(Pairing) pairing = g_new0(Pairing, 1);
    pairing->profiles[SIDE_BEFORE] = before;
    pairing->profiles[SIDE_AFTER] = after;
    pairing->pairs = g_array_new(FALSE, FALSE, sizeof(FunctionPair));
    pairing->strings = string_pool_new();
    pairing->file_names = file_names_new(after);
    if (!load_side(pairing, SIDE_BEFORE, renames, error) ||
        !load_side(pairing, SIDE_AFTER, renames, error))
        return NULL;
    pair_up(pairing);
    return g_steal_pointer(&pairing);
}

void pairing_free(Pairing *pairing)
{
    if (!pairing)
        return;
    g_array_unref(pairing->pairs);
    string_pool_free(pairing->strings);
    g_hash_table_unref(pairing->file_names);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        cost_map_clear(&pairing->functions[side]);
        g_free(pairing->row_of[side]);
        g_free(pairing->pair_of[side]);
    }
    g_free(pairing);
}

void pairing_include_calls(Pairing *pairing)
{
    pairing->includes_calls = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Grouping grouping = {pairing->profiles[side], GROUP_BY_FUNCTION, pairing->row_of[side],
                             pairing->functions[side]};
        g_auto(Inclusive) inclusive;
        inclusive_init(&inclusive, &grouping);
        for (uint32_t row = 0; row < cost_map_count(&grouping.entries); row++)
            memcpy(cost_map_row(&grouping.entries, row), inclusive_row(&inclusive, row),
                   inclusive.width * sizeof(int64_t));
    }
}
