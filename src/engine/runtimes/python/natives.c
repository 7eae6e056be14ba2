#include "engine/runtimes/python/natives.h"

#include "engine/core/table.h"
#include "engine/core/text.h"
#include "engine/profile/script_functions.h"
#include "engine/runtimes/python/layout.h"

enum { NATIVE_LIMIT = 1 << 15, NAME_SIZE = 128 };
enum { TYPE_NAME = 24, TYPE_METHODS = 232, TYPE_BASE = 256, TYPE_SIZE = 264 };
enum { MODULE_DEFINITION = 24, DEFINITION_NAME = 40 };

/* A PyMethodDef. */
typedef struct {
    Addr name, function;
    uint64_t flags;
    Addr help;
} Method;

typedef enum { ROW_OF_FUNCTION, ROW_OF_SEGMENT } RowKind;

typedef struct {
    Key key; /* its address */
    Addr name;
    uint64_t number; /* 0 before its first call */
} Native;

static Table natives;
static Hook *call_hook;

void python_natives_init(Hook *on_call)
{
    table_init(&natives, sizeof(Native), NATIVE_LIMIT);
    call_hook = on_call;
}

/* The ways to take arguments that CPython accepts. */
static bool are_flags_of_method(uint64_t flags)
{
    enum {
        TUPLE = 1,
        KEYWORDS = 2,
        NONE = 4,
        ONE = 8,
        BINDING = 0x70,
        ARRAY = 0x80,
        CLASS = 0x200
    };
    flags &= ~(uint64_t)BINDING;
    return flags == TUPLE || flags == (TUPLE | KEYWORDS) || flags == NONE || flags == ONE ||
           flags == ARRAY || flags == (ARRAY | KEYWORDS) || flags == (CLASS | ARRAY | KEYWORDS);
}

/* The function of a special method also serves its operator, which is part of the line. */
static bool has_plain_name(const Method *method)
{
    char name[NAME_SIZE];
    read_string(method->name, name, sizeof name);
    const char *end = name;
    while (*end == '_' || VG_(isdigit)(*end) || (uint8_t)((*end | 0x20) - 'a') < 26)
        end++;
    return end > name && *end == '\0' && !skip_prefix(name, "__");
}

static bool is_method(const Method *method, ULong inode)
{
    const NSegment *code =
        are_flags_of_method(method->flags) ? VG_(am_find_nsegment)(method->function) : NULL;
    return code && code->hasX && code->ino == inode && has_plain_name(method) &&
           (!method->help || is_readable(method->help, 1));
}

void python_natives_find_near(Addr data)
{
    const NSegment *found = VG_(am_find_nsegment)(data);
    if (!found || found->kind != SkFileC || !found->hasR || table_is_full(&natives))
        return;
    NSegment segment = *found;
    Key key = {segment.start, (uint32_t)segment.ino, ROW_OF_SEGMENT};
    if (table_find(&natives, key))
        return;
    table_add(&natives, key);
    for (Addr next = segment.start;
         next + sizeof(Method) <= segment.end && !table_is_full(&natives); next += sizeof(Addr)) {
        const Method *method = (const Method *)next;
        key = (Key){method->function, 0, ROW_OF_FUNCTION};
        if (!is_method(method, segment.ino) || table_find(&natives, key))
            continue;
        ((Native *)table_row(&natives, table_add(&natives, key)))->name = method->name;
        hooks_add(method->function, call_hook);
    }
}

/* The address of the name of the type, or of a base, that has this method; or 0. */
static Addr find_type(Addr type, Addr function, Addr *name)
{
    enum { MOST_BASES = 64 };
    for (size_t i = 0; i < MOST_BASES && readable_pages_hold(type, TYPE_SIZE); i++) {
        for (const Method *method = (const Method *)PYTHON_FIELD(Addr, type, TYPE_METHODS);
             readable_pages_hold((Addr)method, sizeof *method) && method->name; method++) {
            if (method->function == function) {
                *name = method->name;
                return PYTHON_FIELD(Addr, type, TYPE_NAME);
            }
        }
        type = PYTHON_FIELD(Addr, type, TYPE_BASE);
    }
    return 0;
}

/* `self` is a module, an instance, or for a class's method a type. */
static Addr find_owner(Addr self, Addr function, Addr *name)
{
    if (python_has_type(self, python_layout.module_type, MODULE_DEFINITION + sizeof(Addr))) {
        Addr definition = PYTHON_FIELD(Addr, self, MODULE_DEFINITION);
        return readable_pages_hold(definition + DEFINITION_NAME, sizeof(Addr))
                   ? PYTHON_FIELD(Addr, definition, DEFINITION_NAME)
                   : 0;
    }
    Addr owner = readable_pages_hold(self, PYTHON_SIZE)
                     ? find_type(PYTHON_FIELD(Addr, self, PYTHON_TYPE), function, name)
                     : 0;
    return owner ? owner : find_type(self, function, name);
}

static __attribute__((noinline)) uint32_t read_name(const Native *native, Addr self)
{
    Addr own_name = native->name;
    char name[2 * NAME_SIZE];
    read_string(find_owner(self, native->key.value, &own_name), name, NAME_SIZE);
    size_t length = VG_STREQ(name, "builtins") ? 0 : VG_(strlen)(name);
    if (length > 0)
        name[length++] = '.';
    read_string(own_name, name + length, NAME_SIZE);
    return script_functions_find(name, "");
}

uint32_t python_natives_name(Addr function, Addr self)
{
    Native *native = table_row(&natives, table_find(&natives, (Key){function, 0, ROW_OF_FUNCTION}));
    if (native->number == 0)
        native->number = read_name(native, self);
    return (uint32_t)native->number;
}
