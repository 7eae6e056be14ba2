#include "run/data/types.h"

#include "model/profile/own_code.h"

#include <dwarf.h>
#include <inttypes.h>

enum { DEEPEST = 16, MOST_MEMBERS = 4096 };

typedef struct {
    uint64_t offset, size; /* the second is that of an array of them */
    Dwarf_Die target;
} Pointer;

struct Types {
    GHashTable *by_entry; /* from a Dwarf_Die's `addr` */
    GHashTable *by_name;  /* with the size, since each unit defines a type again */
    GStringChunk *strings;
};

/* Where in a type its members are being listed. */
typedef struct {
    Types *types;
    Type *type;
    uint64_t offset;
    const char *path;    /* NULL within a field that is not split further */
    Dwarf_Die *elements; /* what the bytes are that a Rust vector points to, or NULL */
    int depth;
} Listing;

static void free_type(void *data)
{
    Type *type = data;
    g_array_unref(type->fields);
    g_array_unref(type->parts);
    g_array_unref(type->pointers);
    g_free(type);
}

Types *types_new(void)
{
    Types *types = g_new(Types, 1);
    *types = (Types){g_hash_table_new(NULL, NULL),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_type),
                     g_string_chunk_new(4096)};
    return types;
}

void types_free(Types *types)
{
    g_hash_table_unref(types->by_entry);
    g_hash_table_unref(types->by_name);
    g_string_chunk_free(types->strings);
    g_free(types);
}

static bool follow_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

static bool is_struct(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

static bool is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

/* Leaves out aliases, qualifiers and arrays. `alias` gets the last name that it passes. */
static bool peel(Dwarf_Die *type, const char **alias)
{
    for (int depth = 0; depth < DEEPEST; depth++) {
        int tag = dwarf_tag(type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type && tag != DW_TAG_array_type)
            return true;
        *alias = tag == DW_TAG_typedef ? dwarf_diename(type) : *alias;
        if (!follow_type(type, type))
            return false;
    }
    return false;
}

static char *name_type(Dwarf_Die type, int depth)
{
    const char *alias = NULL;
    if (depth == DEEPEST || !peel(&type, &alias))
        return g_strdup("void");
    if (is_pointer(&type)) {
        g_autofree char *target =
            follow_type(&type, &type) ? name_type(type, depth + 1) : g_strdup("void");
        return g_strconcat(target, g_str_has_suffix(target, "*") ? "*" : " *", NULL);
    }
    const char *name = dwarf_diename(&type);
    int tag = dwarf_tag(&type);
    const char *keyword = tag == DW_TAG_structure_type ? "struct "
                          : tag == DW_TAG_class_type   ? "class "
                          : tag == DW_TAG_union_type   ? "union "
                                                       : "";
    return !name && alias ? g_strdup(alias) : g_strconcat(keyword, name ? name : "{unnamed}", NULL);
}

static const char *keep(Types *types, char *text)
{
    const char *kept = g_string_chunk_insert_const(types->strings, text);
    g_free(text);
    return kept;
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

/* Rust does not say where a type is defined, and nearly all of its library's are generic. */
static bool is_own(const Listing *listing, Dwarf_Die *type)
{
    const char *file = debug_info_find_declaration(listing->type->info, type).file;
    const char *name = dwarf_diename(type);
    return file ? own_code_has_file(file)
                : !name || (!strchr(name, '<') && strcmp(name, "String") != 0);
}

static void add_pointer(const Listing *listing, Dwarf_Die *type, uint64_t size)
{
    Pointer pointer = {listing->offset, size, {0}};
    if (listing->elements)
        pointer.target = *listing->elements;
    if (listing->elements || follow_type(type, &pointer.target))
        g_array_append_val(listing->type->pointers, pointer);
}

static bool read_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
    Dwarf_Attribute attribute;
    if (dwarf_formudata(dwarf_attr(member, DW_AT_data_bit_offset, &attribute), offset) != 0)
        return dwarf_formudata(dwarf_attr(member, DW_AT_data_member_location, &attribute),
                               offset) == 0;
    *offset /= CHAR_BIT;
    return true;
}

static void list_members(Listing listing, Dwarf_Die *type);

/* A struct of a library is one field. */
static void add_member(Listing listing, Dwarf_Die *member, Dwarf_Die *type)
{
    const char *name = dwarf_diename(member);
    const char *alias = NULL;
    uint64_t size = size_of(type);
    if (listing.path && name)
        listing.path =
            keep(listing.types, g_strconcat(listing.path, *listing.path ? "." : "", name, NULL));
    Dwarf_Die inner = *type;
    if (!peel(&inner, &alias))
        return;
    bool is_one = size == size_of(&inner);
    bool is_split = is_struct(&inner) && is_one && (!name || is_own(&listing, &inner));
    if (listing.path && !is_split) {
        Field field = {*listing.path ? listing.path : "{unnamed}", listing.offset, size,
                       !is_one || is_struct(&inner) || dwarf_tag(&inner) == DW_TAG_union_type,
                       dwarf_tag(&inner) == DW_TAG_base_type && size_of(&inner) > 1};
        g_array_append_val(listing.type->fields, field);
        listing.path = NULL;
    }
    if (is_pointer(&inner))
        add_pointer(&listing, &inner, size);
    if (is_struct(&inner) && is_one) {
        Field part = {keep(listing.types, name_type(*type, 0)), listing.offset, size, false, false};
        g_array_append_val(listing.type->parts, part);
        list_members(listing, &inner);
    }
}

static void list_members(Listing listing, Dwarf_Die *type)
{
    const char *name = dwarf_diename(type);
    uint64_t start = listing.offset;
    Dwarf_Die member;
    Dwarf_Die inner;
    Dwarf_Die elements;
    if (name && g_str_has_prefix(name, "RawVec<") && dwarf_child(type, &member) == 0 &&
        dwarf_tag(&member) == DW_TAG_template_type_parameter && follow_type(&member, &elements))
        listing.elements = &elements;
    for (int result = ++listing.depth < DEEPEST ? dwarf_child(type, &member) : 1;
         result == 0 && listing.type->fields->len + listing.type->parts->len < MOST_MEMBERS;
         result = dwarf_siblingof(&member, &member)) {
        Dwarf_Word offset = 0;
        if (dwarf_tag(&member) == DW_TAG_variant || (dwarf_tag(&member) == DW_TAG_variant_part &&
                                                     name && g_str_has_prefix(name, "Option<"))) {
            Listing hidden = listing;
            hidden.path = NULL;
            hidden.offset = start;
            list_members(hidden, &member);
        }
        if ((dwarf_tag(&member) != DW_TAG_member && dwarf_tag(&member) != DW_TAG_inheritance) ||
            !read_offset(&member, &offset) || !follow_type(&member, &inner))
            continue;
        listing.offset = start + offset;
        add_member(listing, &member, &inner);
    }
}

static Type *read_type(Types *types, DebugInfo *info, Dwarf_Die die)
{
    const char *name = keep(types, name_type(die, 0));
    const char *alias = NULL;
    if (!peel(&die, &alias))
        return NULL;
    Dwarf_Die *defined = is_struct(&die) && size_of(&die) == 0 &&
                                 dwarf_hasattr(&die, DW_AT_declaration) && dwarf_diename(&die)
                             ? debug_info_find_struct(info, dwarf_diename(&die))
                             : &die;
    uint64_t size = defined ? size_of(defined) : 0;
    g_autofree char *key = g_strdup_printf("%" PRIu64 " %s", size, name);
    Type *type = g_hash_table_lookup(types->by_name, key);
    if (type || size == 0)
        return type;
    g_hash_table_insert(types->by_name, g_steal_pointer(&key), type = g_new(Type, 1));
    *type = (Type){name,
                   size,
                   is_struct(defined),
                   g_array_new(FALSE, FALSE, sizeof(Field)),
                   g_array_new(FALSE, FALSE, sizeof(Field)),
                   g_array_new(FALSE, FALSE, sizeof(Pointer)),
                   info};
    Listing listing = {types, type, .path = ""};
    if (type->is_struct)
        list_members(listing, defined);
    if (is_pointer(defined))
        add_pointer(&listing, defined, size);
    return type;
}

static const Type *find_type(Types *types, DebugInfo *info, Dwarf_Die die)
{
    void *type = NULL;
    if (!g_hash_table_lookup_extended(types->by_entry, die.addr, NULL, &type))
        g_hash_table_insert(types->by_entry, die.addr, type = read_type(types, info, die));
    return type;
}

const Type *types_find_of(Types *types, DebugInfo *info, Dwarf_Die *die)
{
    Dwarf_Die type;
    return follow_type(die, &type) ? find_type(types, info, type) : NULL;
}

static bool holds(uint64_t start, uint64_t size, uint64_t offset)
{
    return offset >= start && (size == 0 || offset - start < size);
}

const Type *types_find_target(Types *types, const Type *type, uint64_t offset)
{
    for (size_t i = 0; i < type->pointers->len; i++) {
        Pointer pointer = g_array_index(type->pointers, Pointer, i);
        const Type *target = holds(pointer.offset, pointer.size, offset)
                                 ? find_type(types, type->info, pointer.target)
                                 : NULL;
        if (target)
            return target->size > 1 ? target : NULL;
    }
    return NULL;
}

const Field *type_find_field(const Type *type, uint64_t offset)
{
    for (size_t i = type->fields->len; i-- > 0;) {
        const Field *field = &g_array_index(type->fields, Field, i);
        if (holds(field->offset, field->size, offset) &&
            (field->size > 0 || i + 1 == type->fields->len))
            return field;
    }
    return NULL;
}
