/*
 * The types in an executable, as --data gives them to blocks, variables and misses. The engine's
 * messages about them are random but well formed, and follow from a hash of the input.
 */
#include "tool_log.h"

#include "engine/protocol.h"
#include "run/profile/symbols.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { OWNER_COUNT = 8, CODE_START = 1 << 20, FUNCTION_CONTEXT = 3 };

static void add_message(GByteArray *log, EngineMessage message, const void *body, size_t size)
{
    EngineHeader header = {0, (uint8_t)message, (uint16_t)size, 1};
    g_byte_array_append(log, (const guint8 *)&header, sizeof header);
    g_byte_array_append(log, body, (guint)size);
}

static uint32_t pick(GRand *chance, size_t count)
{
    return (uint32_t)g_rand_int_range(chance, 0, (int)count);
}

/* Near the start of one of the EngineFunctions. */
static uint64_t pick_address(GRand *chance, const GArray *functions)
{
    uint32_t start =
        functions->len > 0
            ? g_array_index(functions, EngineFunction, pick(chance, functions->len)).offset
            : 0;
    return CODE_START + (uint64_t)start + pick(chance, 64);
}

static void add_owner(GByteArray *log, GRand *chance, uint32_t number, size_t variable_count)
{
    uint64_t size = 8 * (1 + (uint64_t)pick(chance, 8));
    bool is_variable = number == 0;
    EngineOwner owner = {number, is_variable ? OWNER_VARIABLE : OWNER_HEAP, FUNCTION_CONTEXT,
                         pick(chance, variable_count + 1), size};
    add_message(log, ENGINE_OWNERS, &owner, sizeof owner);
    EngineOwnerCosts costs = {{0, 1}, number, size, size << 6 * pick(chance, 3), size, {1}};
    add_message(log, ENGINE_OWNER_COSTS, &costs, sizeof costs);
}

static void add_pointer(GByteArray *log, GRand *chance, const GArray *functions)
{
    uint32_t kind = pick(chance, POINTER_RETURNED + 1);
    EnginePointer pointer = {kind == POINTER_IN_DATA ? pick(chance, OWNER_COUNT)
                                                     : pick_address(chance, functions),
                             kind == POINTER_IN_REGISTER ? pick(chance, 8) : 8 * pick(chance, 4),
                             16,
                             kind,
                             pick(chance, OWNER_COUNT),
                             pick(chance, 4) == 0 ? 8 * pick(chance, 4) : 0};
    add_message(log, ENGINE_POINTERS, &pointer, sizeof pointer);
}

static void add_use(GByteArray *log, GRand *chance, const GArray *functions)
{
    uint64_t least = pick(chance, 80);
    uint64_t step = 8 * (uint64_t)pick(chance, 9);
    EngineDataUse use = {
        {FUNCTION_CONTEXT, 1},        pick_address(chance, functions),
        pick(chance, OWNER_COUNT),    .offsets = {least, least + step * pick(chance, 100), step},
        .stride = {(int32_t)step, 1}, .partner = {(int32_t)pick(chance, 64) - 32, pick(chance, 2)}};
    for (size_t i = 0; i < DATA_COUNT_COUNT; i++)
        use.counts[i] = pick(chance, 2) * pick(chance, 1000);
    add_message(log, ENGINE_DATA_USES, &use, sizeof use);
}

/* Returns its functions, and counts its variables. */
static GArray *add_mapping(GByteArray *log, Descriptor file, size_t *variable_count)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        abort();
    struct {
        EngineMapping mapping;
        char path[32];
    } body = {{CODE_START, 0, status.st_ino}, ""};
    int length = g_snprintf(body.path, sizeof body.path, "/proc/self/fd/%d", file);
    add_message(log, ENGINE_MAPPING, &body, sizeof body.mapping + (size_t)length);
    Symbols *symbols = symbols_open(body.path, status.st_ino);
    g_autoptr(GArray) variables =
        symbols ? symbols_list_variables(symbols, &(VariableSymbol){0}) : NULL;
    *variable_count = variables ? variables->len : 0;
    GArray *functions = symbols ? symbols_list_functions(symbols, (char *[]){NULL})
                                : g_array_new(FALSE, FALSE, sizeof(EngineFunction));
    symbols_free(symbols);
    return functions;
}

static void feed(Slice log, const ToolDriver *driver, void *reader,
                 const char *folder G_GNUC_UNUSED)
{
    driver->reader_feed(reader, log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { RECORD_COUNT = 200 };
    g_auto(Descriptor) file = memfd_create("executable", MFD_CLOEXEC);
    if (!descriptor_write_all(file, (Slice){(const char *)data, size}))
        abort();
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)crc32_z(0, data, size));
    g_autoptr(GByteArray) log = g_byte_array_new();
    add_message(log, ENGINE_START, &(EngineStart){0}, sizeof(EngineStart));
    size_t variable_count = 0;
    g_autoptr(GArray) functions = add_mapping(log, file, &variable_count);
    add_message(log, ENGINE_VARIABLES, "", 0);
    EngineContext contexts[] = {{0, 1, 0, CONTEXT_ROOT},
                                {0, 2, 1, CONTEXT_CALL},
                                {pick_address(chance, functions), 3, 2, CONTEXT_FUNCTION}};
    add_message(log, ENGINE_CONTEXTS, contexts, sizeof contexts);
    for (uint32_t owner = 0; owner < OWNER_COUNT; owner++)
        add_owner(log, chance, owner, variable_count);
    for (size_t i = 0; i < RECORD_COUNT; i++)
        (i % 8 == 0 ? add_use : add_pointer)(log, chance, functions);
    add_message(log, ENGINE_EXIT, &(EngineReading){.thread = 1}, sizeof(EngineReading));
    /* Such a length asks for the data, and for no requests. */
    while (log->len % 6 != 3)
        g_byte_array_append(log, (const guint8 *)"\n", 1);
    if (!fuzz_log((Slice){(const char *)log->data, log->len}, &driver_engine, feed))
        abort();
    return 0;
}
