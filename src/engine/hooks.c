#include "engine/hooks.h"

#include "engine/bytecode.h"
#include "engine/clock_seeds.h"
#include "engine/frameworks.h"
#include "engine/hash_seeds.h"
#include "engine/interpreter.h"
#include "engine/marks.h"
#include "engine/options.h"
#include "engine/pages.h"
#include "engine/php/follow.h"
#include "engine/symbols.h"
#include "engine/thread_limit.h"

enum { HOOK_LIMIT = 128 };

static struct {
    Addr address;
    Hook *hook;
} hooks[HOOK_LIMIT];

static size_t hook_count;
static Hook **on_return; /* by ThreadId */
static Addr php_code;
static bool has_started, has_found_go, has_found_symbols;

Hook *hooks_find(Addr address)
{
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].address == address)
            return hooks[i].hook;
    return NULL;
}

void hooks_forget(Addr start, size_t size)
{
    for (size_t i = hook_count; i-- > 0;)
        if (hooks[i].address - start < size)
            hooks[i] = hooks[--hook_count];
}

Addr hooks_php_code(void)
{
    return php_code;
}

EngineStart hooks_start_program(void)
{
    has_started = true;
    return (EngineStart){.is_php =
                             php_code != 0 && options.wants_phases && options.timer == TIMER_NONE,
                         .is_go = has_found_go,
                         .has_no_symbols = !has_found_symbols};
}

void hooks_add(Addr address, Hook *hook)
{
    if (!hooks_find(address) && hook_count < HOOK_LIMIT) {
        hooks[hook_count].address = address;
        hooks[hook_count++].hook = hook;
    }
}

static void note_return(GuestState *guest)
{
    Hook **waiting = &on_return[VG_(get_running_tid)()];
    Hook *hook = *waiting;
    *waiting = NULL;
    if (hook)
        hook(guest);
}

/* The code that is returned to may have been translated without the hook. */
void hooks_call_on_return(GuestState *guest, Hook *hook)
{
    if (!on_return)
        on_return = pages_allocate(thread_limit * sizeof *on_return);
    Addr address = *(const Addr *)guest->guest_RSP;
    if (!hooks_find(address)) {
        hooks_add(address, note_return);
        VG_(discard_translations)(address, 1, ENGINE_NAME);
    }
    if (hooks_find(address) == note_return)
        on_return[VG_(get_running_tid)()] = hook;
    else
        hook(guest);
}

static void add_hook(const NSegment *segment, uint64_t offset, Hook *hook)
{
    Addr address = segment->start + offset - (uint64_t)segment->offset;
    if (hook && offset != 0 && address >= segment->start && address <= segment->end)
        hooks_add(address, hook);
}

static void add_hooks(const NSegment *segment, const uint64_t offsets[FUNCTION_COUNT])
{
    /* Only libc's own: one that stands in front of it would make each mark twice. */
    if (offsets[FUNCTION_LIBC_START]) {
        add_hook(segment, offsets[FUNCTION_GETENV], marks_check_variable);
        for (Function function = FUNCTION_MKSTEMP; function <= FUNCTION_MKDTEMP; function++)
            add_hook(segment, offsets[function], clock_seeds_make_temporary_name);
    }
    if (offsets[FUNCTION_PHP_SCRIPT] && !has_started) {
        php_code = segment->start;
        add_hook(segment, offsets[FUNCTION_PHP_SCRIPT], interpreter_start_php_script);
        add_hook(segment, offsets[FUNCTION_PHP_REQUEST], interpreter_start_php_request);
        add_hook(segment, offsets[FUNCTION_PHP_ROUTER], interpreter_start_php_script);
        add_hook(segment, offsets[FUNCTION_PHP_EVAL], interpreter_start_php_script);
        add_hook(segment, offsets[FUNCTION_PHP_COMPILE], interpreter_start_php_compiling);
        add_hook(segment, offsets[FUNCTION_PHP_COMPILE_STRING], php_follow_compile);
        add_hook(segment, offsets[FUNCTION_PHP_COLLECT], php_follow_collect);
        add_hook(segment, offsets[FUNCTION_PHP_CLOSE_SOURCE], interpreter_finish_compiling);
        add_hook(segment, offsets[FUNCTION_PHP_EXECUTE], interpreter_finish_compiling);
        add_hook(segment, offsets[FUNCTION_PHP_SHUTDOWN], interpreter_finish_php_script);
    }
    for (Function function = 0; function < FUNCTION_COUNT; function++) {
        Hook *of_framework = frameworks_find_hook(function);
        add_hook(segment, offsets[function],
                 of_framework ? of_framework : hash_seeds_find_hook(function));
    }
    if (offsets[FUNCTION_PYTHON_EVAL])
        bytecode_note_python(segment);
    if (offsets[FUNCTION_PHP_SCRIPT] || offsets[FUNCTION_PYTHON_EVAL] ||
        offsets[FUNCTION_RUBY_SCRIPT] || offsets[FUNCTION_PERL_SCRIPT] ||
        offsets[FUNCTION_NODE_SCRIPT])
        interpreter_note_loaded();
    add_hook(segment, offsets[FUNCTION_NODE_SCRIPT], interpreter_finish_starting);
    add_hook(segment, offsets[FUNCTION_PYTHON_SCRIPT], interpreter_start_compiling);
    add_hook(segment, offsets[FUNCTION_PYTHON_EVAL], interpreter_start_python_code);
    add_hook(segment, offsets[FUNCTION_PYTHON_SHUTDOWN], interpreter_finish_script);
    add_hook(segment, offsets[FUNCTION_RUBY_SCRIPT], interpreter_start_script);
    add_hook(segment, offsets[FUNCTION_PERL_SCRIPT], interpreter_start_script);
    add_hook(segment, offsets[FUNCTION_PERL_SHUTDOWN], interpreter_finish_script);
}

/* A file's segments are mapped one after the other, so the last answer is kept. */
static const Symbols *symbols_of(const NSegment *segment, int descriptor)
{
    static Symbols symbols;
    static ULong device, inode;
    if (segment->dev == device && segment->ino == inode && segment->offset != 0)
        return &symbols;
    device = segment->dev;
    inode = segment->ino;
    const char *path = VG_(am_get_filename)(segment);
    int opened = descriptor < 0 && path ? VG_(fd_open)(path, VKI_O_RDONLY, 0) : -1;
    symbols = symbols_read(descriptor < 0 ? opened : descriptor);
    if (opened >= 0)
        VG_(close)(opened);
    return &symbols;
}

/* A preloaded library may replace functions of the program, which is mapped before it. */
static bool has_other_preloads(void)
{
    const char *libraries = VG_(getenv)("LD_PRELOAD");
    const char *colon = libraries ? VG_(strchr)(libraries, ':') : NULL;
    return colon && colon[1] != '\0';
}

/* Valgrind calls this for each mapping of a file, to read its symbols. */
WRAPPER(ULong, vgPlain_di_notify_mmap, (Addr address, Bool may_be_valgrinds, Int descriptor))
{
    static bool valgrind_needs_all;
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC || !VKI_S_ISREG(segment->mode))
        return 0;
    const Symbols *symbols = symbols_of(segment, descriptor);
    if (segment->hasX) {
        add_hooks(segment, symbols->offsets);
        hash_seeds_note_code(segment, symbols);
    }
    has_found_symbols |= symbols->has_functions;
    has_found_go |= symbols->is_go;
    valgrind_needs_all |= symbols->replaces_in_libraries;
    bool is_needed =
        valgrind_needs_all || symbols->talks_to_valgrind || (!has_started && has_other_preloads());
    return is_needed ? __real_vgPlain_di_notify_mmap(address, may_be_valgrinds, descriptor) : 0;
}

/* benchcli finds names and lines after the run, so valgrind need not read DWARF. */
WRAPPER(void, vgModuleLocal_read_debuginfo_dwarf3, (void))
{
}

WRAPPER(void, vgModuleLocal_read_callframe_info_dwarf3, (void))
{
}
