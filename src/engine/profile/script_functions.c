#include "engine/profile/script_functions.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/profile/contexts.h"

#include <pub_tool_seqmatch.h>

typedef struct {
    Key key;    /* a hash of the text */
    char *text; /* its name, a zero, and its file */
    uint32_t size, sent_epoch;
    uint64_t patterns;
} Function;

static Table functions;
static const char *own_language;

static Function *function_at(uint32_t number)
{
    return table_row(&functions, number);
}

void script_functions_init(const char *language)
{
    own_language = language;
    table_init(&functions, sizeof(Function), SCRIPT_FUNCTION_LIMIT);
    script_functions_find("{other functions}", "");
}

uint32_t script_functions_find(const char *name, const char *file)
{
    char text[SCRIPT_NAME_SIZE + VKI_PATH_MAX / 2];
    size_t start = VG_(strlen)(VG_(strcpy)(text, name)) + 1;
    size_t size = start + VG_(snprintf)(text + start, (Int)(sizeof text - start), "%s", file);
    Key key = {hash_bytes(0, text, size), 0, 0};
    uint32_t number = table_find(&functions, key);
    if (number != 0 || table_is_full(&functions))
        return number != 0 ? number : SCRIPT_OTHER_FUNCTIONS;
    Function *function = function_at(number = table_add(&functions, key));
    function->text = VG_(malloc)("script_functions", size);
    function->size = (uint32_t)size;
    copy_bytes(function->text, text, size);
    Word position = 0;
    const char *pattern = NULL;
    for (uint64_t bit = 1; (pattern = options_next(ENGINE_FUNCTION_OPTION, &position)); bit <<= 1)
        function->patterns |= VG_(string_match)(pattern, name) ? bit : 0;
    return number;
}

const char *script_functions_name(uint32_t number)
{
    return function_at(number)->text;
}

uint32_t script_functions_patterns(uint32_t number)
{
    return (uint32_t)function_at(number)->patterns;
}

void script_functions_send(uint32_t number)
{
    Function *function = function_at(number);
    if (function->sent_epoch == definitions_epoch)
        return;
    function->sent_epoch = definitions_epoch;
    struct {
        uint64_t number;
        char text[ENGINE_BODY_LIMIT];
    } message;
    message.number = number;
    size_t start = VG_(strlen)(VG_(strcpy)(message.text, own_language)) + 1;
    copy_bytes(message.text + start, function->text, function->size);
    channel_send(ENGINE_SCRIPT_FUNCTION, &message, sizeof message.number + start + function->size,
                 NULL);
}
