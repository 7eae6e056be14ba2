#include "engine/runtimes/node/layout.h"

#include "engine/core/channel.h"
#include "engine/core/text.h"
#include "engine/protocol.h"

#define LIBRARY "libnode.so"
#define MAJOR_VERSION "_ZN2v88internal7Version6major_E"
#define MINOR_VERSION "_ZN2v88internal7Version6minor_E"
#define POINTER_SIZE "v8dbg_TaggedSize"
#define BUILTINS_START "_ZN2v88internal7Isolate23CurrentEmbeddedBlobCodeEv"
#define BUILTINS_SIZE "_ZN2v88internal7Isolate27CurrentEmbeddedBlobCodeSizeEv"

/* Of Node 18, 20, 22, 24 and 26. Most are the values of its symbols that start with v8dbg_. */
static const V8Layout versions[] = {
    {10, 2, 257, 170, 256, 240, 179, 24, 16, 32, 52, 16, 24, 128, 6, 2, false, false},
    {11, 3, 262, 167, 261, 252, 175, 24, 16, 32, 52, 16, 24, 0, 6, 2, false, false},
    {12, 4, 274, 167, 272, 210, 213, 32, 16, 32, 52, 8, 16, 0, 6, 2, false, false},
    {13, 6, 282, 167, 280, 192, 193, 32, 24, 40, 60, 8, 16, 0, 7, 3, true, false},
    {14, 6, 288, 166, 286, 192, 193, 32, 24, 40, 60, 8, 16, 0, 7, 3, true, true}};

V8Layout v8_layout;

static bool is_node;
static ULong inode;

/* Addresses of variables. A stripped Node names only the functions that read the last two. */
static struct {
    Addr major, minor, pointer_size, builtins_start, builtins_size;
} variables;

static bool note_program(const LoadedCode *code)
{
    is_node |= code->is_of_program && symbols_find(code->symbols, LIBRARY).is_needed;
    return false;
}

static Addr find_symbol(const LoadedCode *code, const char *name)
{
    return loaded_code_address(code, symbols_find(code->symbols, name),
                               symbols_find(code->symbols, NODE_FUNCTION));
}

static Addr find_variable_read_by(const LoadedCode *code, const char *name)
{
    Addr function = find_symbol(code, name);
    return function && is_readable(function, GUEST_GETTER_SIZE)
               ? guest_find_variable_of_getter((const uint8_t *)function)
               : 0;
}

static bool note_node(const LoadedCode *code)
{
    if (!find_symbol(code, NODE_FUNCTION))
        return false;
    is_node |= code->is_of_program;
    inode = code->segment->ino;
    variables.major = find_symbol(code, MAJOR_VERSION);
    variables.minor = find_symbol(code, MINOR_VERSION);
    variables.pointer_size = find_symbol(code, POINTER_SIZE);
    variables.builtins_start = find_variable_read_by(code, BUILTINS_START);
    variables.builtins_size = find_variable_read_by(code, BUILTINS_SIZE);
    return false;
}

void node_layout_init(void)
{
    static const NamedHook of_program[] = {HOOK(LIBRARY, NULL), {0}};
    static const NamedHook of_node[] = {HOOK(MAJOR_VERSION, NULL), HOOK(MINOR_VERSION, NULL),
                                        HOOK(POINTER_SIZE, NULL),  HOOK(BUILTINS_START, NULL),
                                        HOOK(BUILTINS_SIZE, NULL), {0}};
    static const HookSet sets[] = {{NULL, of_program, note_program},
                                   {NODE_FUNCTION, of_node, note_node}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        loaded_code_watch(&sets[i]);
}

static uint32_t read_number(Addr variable)
{
    return is_readable(variable, sizeof(uint32_t)) ? *(const uint32_t *)variable : 0;
}

bool node_layout_find(void)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (versions[i].major == read_number(variables.major) &&
            versions[i].minor == read_number(variables.minor))
            v8_layout = versions[i];
    return v8_layout.major != 0 && read_number(variables.pointer_size) == sizeof(Addr) &&
           is_readable(variables.builtins_start, sizeof(Addr)) &&
           is_readable(variables.builtins_size, sizeof(uint32_t));
}

bool node_layout_may_fit(void)
{
    if (!is_node)
        return false;
    if (GUEST_GETTER_SIZE > 0 && (inode == 0 || node_layout_find()))
        return true;
    channel_send(ENGINE_CANNOT_FOLLOW, "Node", sizeof "Node",
                 "it is not a usual build of Node 18, 20, 22, 24 or 26 for x86-64");
    return false;
}

static uint64_t offset_in_file(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment ? address - segment->start + (uint64_t)segment->offset : 0;
}

/* V8 may map its built-in code a second time, next to what it compiles. */
bool node_layout_is_generated(Addr address)
{
    static uint64_t start, size;
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC)
        return segment && segment->kind == SkAnonC;
    if (segment->ino != inode)
        return false;
    if (size == 0) {
        start = offset_in_file(*(const Addr *)variables.builtins_start);
        size = read_number(variables.builtins_size);
    }
    return offset_in_file(address) - start < size;
}
