#include "engine/runtimes/php/functions.h"

#include "engine/core/table.h"
#include "engine/core/text.h"

enum { NAME_SIZE = SCRIPT_NAME_SIZE };

typedef enum {
    ALIAS_OF_FUNCTION, /* by a hash of its addresses: its number */
    ALIAS_OF_CLOSURE,  /* by its opcodes: its parent's number, and its place there */
    ALIAS_OF_CLASS     /* by a hash of an anonymous class's name, or of its file: its number */
} AliasKind;

typedef struct {
    Key key;
    uint32_t number, place;
} Alias;

static Table aliases;

void php_functions_init(void)
{
    static const char *const names[] = {[PHP_ROOT] = "{php}",
                                        [PHP_STARTUP] = "{startup}",
                                        [PHP_COMPILE] = "{compile}",
                                        [PHP_COLLECT] = "{gc}",
                                        [PHP_SHUTDOWN] = "{shutdown}",
                                        [PHP_FIBER] = "{fiber}",
                                        [PHP_OTHER_THREADS] = "{other threads}"};
    table_init(&aliases, sizeof(Alias), SCRIPT_FUNCTION_LIMIT);
    for (size_t i = PHP_ROOT; i < COUNT_OF(names); i++)
        script_functions_find(names[i], "");
}

void php_functions_forget_addresses(void)
{
    table_clear(&aliases);
}

static Alias *find_alias(AliasKind kind, uint64_t value)
{
    uint32_t number = table_find(&aliases, (Key){value, 0, kind});
    if (number == 0 && table_is_full(&aliases))
        table_clear(&aliases);
    return table_row(&aliases, number != 0 ? number : table_add(&aliases, (Key){value, 0, kind}));
}

static bool is_string(const PhpString *string)
{
    enum { TYPE_MASK = 0xf, STRING = 6 };
    return is_readable((Addr)string, sizeof *string) && (string->type & TYPE_MASK) == STRING &&
           string->length < INT32_MAX && is_readable((Addr)string->text, string->length + 1) &&
           string->text[string->length] == '\0';
}

static bool is_well_formed(const PhpFunction *function)
{
    const PhpClass *class = function->class;
    return (!function->name || is_string(function->name)) &&
           (!class || (is_readable((Addr) class, sizeof *class) && is_string(class->name))) &&
           (function->type == PHP_BUILT_IN ||
            is_string(PHP_FIELD(PhpString *, function, filename)));
}

/* Such a class has a zero in its name, and then its place. They count from 1 in each file. */
static void name_method(const PhpFunction *function, const char *file, char *name)
{
    const PhpString *class = function->class->name;
    if (VG_(strlen)(class->text) == class->length) {
        VG_(snprintf)(name, NAME_SIZE, "%s::%s", class->text, function->name->text);
        return;
    }
    Alias *anonymous = find_alias(ALIAS_OF_CLASS, hash_bytes(0, class->text, class->length));
    if (anonymous->number == 0)
        anonymous->number =
            ++find_alias(ALIAS_OF_CLASS, hash_bytes(0, file, VG_(strlen)(file)))->number;
    VG_(snprintf)
    (name, NAME_SIZE, "%s#%u::%s", class->text, anonymous->number, function->name->text);
}

/* A closure is named by where it stands in its parent, which outlasts a change of line numbers. */
static void name_function(const PhpFunction *function, const char *file, bool is_outermost,
                          char *name)
{
    bool is_closure = function->type != PHP_BUILT_IN &&
                      (function->flags & (PHP_IS_CLOSURE | PHP_IS_FAKE_CLOSURE)) == PHP_IS_CLOSURE;
    const Alias *closure =
        is_closure ? find_alias(ALIAS_OF_CLOSURE, PHP_FIELD(Addr, function, opcodes)) : NULL;
    if (closure && closure->number != 0) {
        const char *parent = script_functions_name(closure->number);
        VG_(snprintf)(name, NAME_SIZE, "{closure:%s#%u}", parent, closure->place);
    } else if (function->name && function->class) {
        name_method(function, file, name);
    } else if (function->name) {
        VG_(snprintf)(name, NAME_SIZE, "%s", function->name->text);
    } else if (function->type == PHP_BUILT_IN) {
        VG_(strcpy)(name, "{fiber}");
    } else if (is_outermost || function->type == PHP_EVALUATED) {
        VG_(strcpy)(name, is_outermost ? "{main}" : "{eval}");
    } else {
        VG_(snprintf)(name, NAME_SIZE, "{file:%s}", file_name_of(file));
    }
}

static void note_closures(const PhpFunction *function, uint32_t parent)
{
    const PhpFunction *const *inner = PHP_FIELD(PhpFunction *const *, function, inner_functions);
    uint32_t count = PHP_FIELD(uint32_t, function, inner_function_count);
    for (uint32_t i = 0, place = 0; i < count && is_readable((Addr)&inner[i], sizeof(Addr)); i++) {
        if (!is_readable((Addr)inner[i], php_layout.offsets.filename) ||
            !(inner[i]->flags & PHP_IS_CLOSURE))
            continue;
        Alias *closure = find_alias(ALIAS_OF_CLOSURE, PHP_FIELD(Addr, inner[i], opcodes));
        closure->number = parent;
        closure->place = ++place;
    }
}

static __attribute__((noinline)) uint32_t read_function(const PhpFunction *function,
                                                        bool is_outermost)
{
    if (!is_well_formed(function))
        return PHP_UNREADABLE;
    char name[NAME_SIZE];
    const char *file =
        function->type != PHP_BUILT_IN ? PHP_FIELD(PhpString *, function, filename)->text : "";
    name_function(function, file, is_outermost, name);
    uint32_t number = script_functions_find(name, file);
    if (function->type != PHP_BUILT_IN)
        note_closures(function, number);
    return number;
}

/* Closures and a trait's methods are copies that share their code. Top-level code is soon freed. */
uint32_t php_functions_find(const PhpFunction *function, bool is_outermost)
{
    if (!function->name)
        return read_function(function, is_outermost);
    uint64_t hash = hash_mix((Addr)function->name, (Addr)function->class);
    if (function->type != PHP_BUILT_IN) {
        const Addr *file_and_lines = &PHP_FIELD(Addr, function, filename);
        hash = hash_mix(hash ^ PHP_FIELD(Addr, function, opcodes),
                        file_and_lines[0] + (file_and_lines[1] << 16));
    }
    uint32_t known = table_find(&aliases, (Key){hash, 0, ALIAS_OF_FUNCTION});
    if (known != 0)
        return ((const Alias *)table_row(&aliases, known))->number;
    uint32_t number = read_function(function, is_outermost);
    return find_alias(ALIAS_OF_FUNCTION, hash)->number = number;
}
