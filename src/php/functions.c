#include "php/functions.h"

#include "php/map.h"
#include "php/protocol.h"

enum { NAME_SIZE = 300, LABEL_SIZE = NAME_SIZE + MAXPATHLEN };

typedef struct {
    Key key;
    uint32_t number;
} Alias;

/* A closure is named by where it stands in its parent, which outlasts a change of line numbers. */
typedef struct {
    Key key;
    uint32_t parent, place;
} Closure;

static Function *functions;
static uint32_t function_count, function_capacity;
static HashTable numbers;           /* by label */
static HashTable anonymous_classes; /* their numbers by name, and the last one by file */
static Map aliases = {.row_size = sizeof(Alias)};
static Map closures = {.row_size = sizeof(Closure)};

static void make_one_line(char *text)
{
    for (; *text; text++)
        if (*text == '\n' || *text == '\r' || *text == '\t')
            *text = '?';
}

static uint32_t number_of(const char *name, const char *file, uint32_t first_line)
{
    char label[LABEL_SIZE];
    size_t name_length = strlen(name);
    snprintf(label, sizeof label, "%s %s", name, file);
    make_one_line(label);
    label[name_length] = '\t';
    const zval *known = zend_hash_str_find(&numbers, label, strlen(label));
    if (known)
        return (uint32_t)Z_LVAL_P(known);

    if (function_count == function_capacity)
        functions = array_grow(functions, &function_capacity, sizeof *functions);
    functions[function_count] =
        (Function){zend_string_init(label, strlen(label), true), first_line, 0};
    zval number;
    ZVAL_LONG(&number, function_count);
    zend_hash_add_new(&numbers, functions[function_count].label, &number);
    return function_count++;
}

void functions_init(void)
{
    static const char *const stages[] = {[PHP_ROOT] = "{php}",
                                         [PHP_STARTUP] = "{startup}",
                                         [PHP_COMPILE] = "{compile}",
                                         [PHP_SHUTDOWN] = "{shutdown}",
                                         [PHP_FIBER] = "{fiber}"};
    zend_hash_init(&numbers, 0, NULL, NULL, true);
    zend_hash_init(&anonymous_classes, 0, NULL, NULL, true);
    map_make_room(&aliases);
    map_make_room(&closures);
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        number_of(stages[i], "", 0);
}

/* Closures and a trait's methods are copies that share their code. */
static NATIVE Key key_of(const zend_function *function)
{
    return (Key){(uintptr_t)function->common.function_name, (uintptr_t)function->common.scope,
                 ZEND_USER_CODE(function->type) ? (uintptr_t)function->op_array.opcodes : 0};
}

static void name_script(const zend_op_array *code, bool is_outermost, char *name)
{
    const char *file = ZSTR_VAL(code->filename);
    const char *slash = strrchr(file, '/');
    if (is_outermost) {
        snprintf(name, NAME_SIZE, "{main}");
    } else if (code->type == ZEND_EVAL_CODE) {
        snprintf(name, NAME_SIZE, "{eval}");
    } else {
        snprintf(name, NAME_SIZE, "{file:%s}", slash ? slash + 1 : file);
    }
}

/* Counts from 1 in each file, in the order of first use. The full name tells classes apart. */
static zend_long number_anonymous_class(const zend_class_entry *class)
{
    const zval *known =
        zend_hash_str_find(&anonymous_classes, ZSTR_VAL(class->name), ZSTR_LEN(class->name));
    if (known)
        return Z_LVAL_P(known);
    const zend_string *file = class->info.user.filename;
    known = zend_hash_str_find(&anonymous_classes, ZSTR_VAL(file), ZSTR_LEN(file));
    zval number;
    ZVAL_LONG(&number, known ? Z_LVAL_P(known) + 1 : 1);
    zend_hash_str_update(&anonymous_classes, ZSTR_VAL(file), ZSTR_LEN(file), &number);
    zend_hash_str_update(&anonymous_classes, ZSTR_VAL(class->name), ZSTR_LEN(class->name), &number);
    return Z_LVAL(number);
}

static void name_function(const zend_function *function, bool is_outermost, char *name)
{
    const zend_class_entry *class = function->common.scope;
    bool is_closure = ZEND_USER_CODE(function->type) &&
                      (function->common.fn_flags & ZEND_ACC_CLOSURE) &&
                      !(function->common.fn_flags & ZEND_ACC_FAKE_CLOSURE);
    const Closure *closure =
        is_closure ? map_find(&closures, (Key){(uintptr_t)function->op_array.opcodes, 0, 0}) : NULL;
    if (closure) {
        const char *parent = ZSTR_VAL(functions[closure->parent].label);
        snprintf(name, NAME_SIZE, "{closure:%.*s#%u}", (int)strcspn(parent, "\t"), parent,
                 closure->place);
    } else if (function->common.function_name && class && (class->ce_flags & ZEND_ACC_ANON_CLASS)) {
        snprintf(name, NAME_SIZE, "%s#" ZEND_LONG_FMT "::%s", ZSTR_VAL(class->name),
                 number_anonymous_class(class), ZSTR_VAL(function->common.function_name));
    } else if (function->common.function_name) {
        snprintf(name, NAME_SIZE, "%s%s%s", class ? ZSTR_VAL(class->name) : "", class ? "::" : "",
                 ZSTR_VAL(function->common.function_name));
    } else {
        name_script(&function->op_array, is_outermost, name);
    }
}

static void note_closures(const zend_op_array *code, uint32_t parent)
{
    for (uint32_t i = 0, place = 0; i < code->num_dynamic_func_defs; i++) {
        const zend_op_array *inner = code->dynamic_func_defs[i];
        if (!(inner->fn_flags & ZEND_ACC_CLOSURE))
            continue;
        map_make_room(&closures);
        Closure *closure =
            map_row(&closures, map_add(&closures, (Key){(uintptr_t)inner->opcodes, 0, 0}));
        closure->parent = parent;
        closure->place = ++place;
    }
}

void functions_register(const zend_execute_data *call)
{
    const zend_function *function = call->func;
    char name[NAME_SIZE];
    name_function(function, !call->prev_execute_data, name);
    const zend_op_array *code = ZEND_USER_CODE(function->type) ? &function->op_array : NULL;
    uint32_t number =
        number_of(name, code ? ZSTR_VAL(code->filename) : "", code ? code->line_start : 0);
    map_make_room(&aliases);
    ((Alias *)map_row(&aliases, map_add(&aliases, key_of(function))))->number = number;
    if (code)
        note_closures(code, number);
}

NATIVE bool functions_find(const zend_function *function, uint32_t *number)
{
    const Alias *alias = map_find(&aliases, key_of(function));
    if (alias)
        *number = alias->number;
    return alias != NULL;
}

NATIVE Function *functions_get(uint32_t number)
{
    return &functions[number];
}

void functions_send(void)
{
    for (uint32_t i = 0; i < function_count; i++)
        VALGRIND_PRINTF(EXTENSION_PREFIX PHP_MESSAGE_FUNCTION " %u %s\n", functions[i].first_line,
                        ZSTR_VAL(functions[i].label));
}
