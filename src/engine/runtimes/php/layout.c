#include "engine/runtimes/php/layout.h"

#include "engine/core/channel.h"
#include "engine/core/loaded_code.h"
#include "engine/core/text.h"

/* By the name that a module's build must have. Offsets are from PHP's headers. */
static const struct {
    const char *build;
    PhpOffsets offsets;
} versions[] = {
    {"API20210902,", {488, 72, 144, 172, 184}},  /* 8.1 */
    {"API20220829,", {488, 88, 152, 180, 192}},  /* 8.2 */
    {"API20230831,", {488, 80, 144, 172, 184}},  /* 8.3 */
    {"API20240924,", {488, 104, 168, 188, 200}}, /* 8.4 */
    {"API20250925,", {512, 104, 168, 188, 200}}, /* 8.5 */
};

static const Addr no_frame;

PhpLayout php_layout = {.frame_pointer = (Addr)&no_frame};

static ULong inode;

/* A thread-safe PHP has no `globals`. Each thread has them at an offset in a block of its own. */
static Addr globals, offset_pointer, block_finder, main_block;

static bool note_symbols(const LoadedCode *code)
{
    const Symbols *symbols = code->symbols;
    Symbol loop = symbols_find(symbols, "execute_ex");
    Symbol known = symbols_find(symbols, PHP_FUNCTION);
    Symbol frameless = symbols_find(symbols, "zend_flf_functions");
    if (!code->is_of_program || loaded_code_address(code, known, known) == 0)
        return false;
    inode = code->segment->ino;
    php_layout.code = code->segment->start;
    php_layout.code_size = code->segment->end + 1 - code->segment->start;
    php_layout.interpreter = loaded_code_address(code, loop, known);
    php_layout.interpreter_size = loop.size;
    php_layout.compile_pointer =
        loaded_code_address(code, symbols_find(symbols, "zend_compile_file"), known);
    if (frameless.size == sizeof(Addr))
        php_layout.frameless_functions = loaded_code_address(code, frameless, known);
    globals = loaded_code_address(code, symbols_find(symbols, "executor_globals"), known);
    offset_pointer =
        loaded_code_address(code, symbols_find(symbols, "executor_globals_offset"), known);
    block_finder = loaded_code_address(code, symbols_find(symbols, "ts_resource_ex"), known);
    return true;
}

/* The block is about to be freed. */
static void forget_block(GuestState *guest UNUSED)
{
    php_layout.frame_pointer = (Addr)&no_frame;
    main_block = 0;
}

void php_layout_init(void)
{
    static const NamedHook symbols[] = {HOOK("execute_ex", NULL),
                                        HOOK("zend_compile_file", NULL),
                                        HOOK("zend_flf_functions", NULL),
                                        HOOK("executor_globals", NULL),
                                        HOOK("executor_globals_offset", NULL),
                                        HOOK("ts_resource_ex", NULL),
                                        HOOK("tsrm_shutdown", forget_block),
                                        {0}};
    static const HookSet set = {PHP_FUNCTION, symbols, note_symbols};
    loaded_code_watch(&set);
}

/* A build for debugging has more after these. */
static const PhpOffsets *match_build(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *rest = skip_prefix(text, versions[i].build);
        if (rest && (VG_STREQ(rest, "NTS") || VG_STREQ(rest, "TS")))
            return &versions[i].offsets;
    }
    return NULL;
}

/* The search goes backwards, since the strings follow the code. */
static const PhpOffsets *find_version(void)
{
    Addr starts[STARTUP_SEGMENT_LIMIT];
    const PhpOffsets *found = NULL;
    for (int i = VG_(am_get_segment_starts)(SkFileC, starts, STARTUP_SEGMENT_LIMIT); i-- > 0;) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);
        if (segment->ino != inode || !segment->hasR || segment->hasW)
            continue;
        for (Addr text = segment->end - sizeof "API20210902,NTS"; text > segment->start; text--)
            if (*(const char *)text == 'A' && (found = match_build((const char *)text)))
                return found;
    }
    return NULL;
}

static bool refuse(const char *reason)
{
    channel_send(ENGINE_CANNOT_FOLLOW, "PHP", sizeof "PHP", reason);
    return false;
}

static void take_block(GuestState *guest)
{
    main_block = *guest_register(guest, GUEST_RESULT);
}

/* Resource 0 is the block itself, which the first thread asks for as PHP starts. */
static void find_block(GuestState *guest)
{
    if (!main_block && (int)*guest_argument(guest, 0) == 0)
        hooks_call_on_return(take_block);
}

bool php_layout_find(void)
{
    /* Only with global registers are the opcodes within the loop, which is otherwise a few lines.
     */
    enum { SMALLEST_LOOP = 8192 };
    if (!php_layout.code)
        return false;
    const PhpOffsets *offsets = find_version();
    if (!offsets)
        return refuse("it is not PHP 8.1 to 8.5, or is a debug build");
    if (php_layout.interpreter_size < SMALLEST_LOOP)
        return refuse("it was not built with GCC's global registers");
    if (!php_layout.compile_pointer || (!globals && (!offset_pointer || !block_finder)))
        return refuse("it does not export its variables");
    php_layout.offsets = *offsets;
    if (globals)
        php_layout.frame_pointer = globals + offsets->current_frame;
    else
        hooks_add(block_finder, find_block);
    return true;
}

void php_layout_find_frame_pointer(void)
{
    if (main_block)
        php_layout.frame_pointer =
            main_block + *(const size_t *)offset_pointer + php_layout.offsets.current_frame;
}

bool php_layout_has_frame_pointer(void)
{
    return php_layout.frame_pointer != (Addr)&no_frame;
}
