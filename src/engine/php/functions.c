#include "engine/php/functions.h"

#include "engine/channel.h"
#include "engine/contexts.h"
#include "engine/options.h"
#include "engine/text.h"

#include <pub_tool_seqmatch.h>

enum { NAME_SIZE = 512, FUNCTION_LIMIT = 1 << 19 };

typedef struct {
    Key key;    /* a hash of the text */
    char *text; /* its name, a zero, and its file */
    uint32_t size, sent_epoch;
    uint64_t patterns;
} Function;

typedef enum {
    ALIAS_OF_FUNCTION, /* by a hash of its addresses: its number */
    ALIAS_OF_CLOSURE,  /* by its opcodes: its parent's number, and its place there */
    ALIAS_OF_CLASS     /* by a hash of an anonymous class's name, or of its file: its number */
} AliasKind;

typedef struct {
    Key key;
    uint32_t number, place;
} Alias;

static Table functions, aliases;

static uint32_t number_of(const char *name, const char *file)
{
    char text[NAME_SIZE + VKI_PATH_MAX / 2];
    size_t start = VG_(strlen)(VG_(strcpy)(text, name)) + 1;
    size_t size = start + VG_(snprintf)(text + start, (Int)(sizeof text - start), "%s", file);
    Key key = {hash_bytes(0, text, size), 0, 0};
    uint32_t number = table_find(&functions, key);
    if (number != 0 || table_is_full(&functions))
        return number != 0 ? number : PHP_OTHER_FUNCTIONS;
    number = table_add(&functions, key);
    Function *function = table_row(&functions, number);
    function->text = VG_(malloc)("php_functions", size);
    function->size = (uint32_t)size;
    copy_bytes(function->text, text, size);
    Word position = 0;
    const char *pattern = NULL;
    for (uint64_t bit = 1; (pattern = options_next(ENGINE_FUNCTION_OPTION, &position)); bit <<= 1)
        function->patterns |= VG_(string_match)(pattern, name) ? bit : 0;
    return number;
}

void php_functions_init(void)
{
    static const char *const names[] = {[PHP_ROOT] = "{php}",
                                        [PHP_STARTUP] = "{startup}",
                                        [PHP_COMPILE] = "{compile}",
                                        [PHP_COLLECT] = "{gc}",
                                        [PHP_SHUTDOWN] = "{shutdown}",
                                        [PHP_FIBER] = "{fiber}",
                                        [PHP_OTHER_THREADS] = "{other threads}",
                                        [PHP_OTHER_FUNCTIONS] = "{other functions}"};
    table_init(&functions, sizeof(Function), FUNCTION_LIMIT);
    table_init(&aliases, sizeof(Alias), FUNCTION_LIMIT);
    for (size_t i = PHP_ROOT; i < COUNT_OF(names); i++)
        number_of(names[i], "");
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
    if (closure && closure->number != 0)
        VG_(snprintf)
    (name, NAME_SIZE, "{closure:%s#%u}",
     ((const Function *)table_row(&functions, closure->number))->text, closure->place);
    else if (function->name && function->class) name_method(function, file, name);
    else if (function->name) VG_(snprintf)(name, NAME_SIZE, "%s", function->name->text);
    else if (function->type == PHP_BUILT_IN) VG_(strcpy)(name, "{fiber}");
    else if (is_outermost || function->type == PHP_EVALUATED)
        VG_(strcpy)(name, is_outermost ? "{main}" : "{eval}");
    else VG_(snprintf)(name, NAME_SIZE, "{file:%s}", file_name_of(file));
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
    uint32_t number = number_of(name, file);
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

uint32_t php_functions_patterns(uint32_t number)
{
    return (uint32_t)((const Function *)table_row(&functions, number))->patterns;
}

void php_functions_send(uint32_t number)
{
    Function *function = table_row(&functions, number);
    if (function->sent_epoch == definitions_epoch)
        return;
    function->sent_epoch = definitions_epoch;
    struct {
        uint64_t number;
        char text[ENGINE_BODY_LIMIT];
    } message;
    message.number = number;
    copy_bytes(message.text, function->text, function->size);
    channel_send(ENGINE_PHP_FUNCTION, &message, sizeof message.number + function->size, NULL);
}
