#include "engine/system/hash_seeds.h"

#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/system/interpreter.h"
#include "engine/system/random.h"

/* The flags of getrandom. */
enum { DOES_NOT_BLOCK = 1, MAY_BE_INSECURE = 4 };

static bool is_other_code(const NSegment *segment, const NSegment *libc)
{
    return segment && segment->kind == SkFileC && segment->hasX && segment != libc;
}

/* The last call for random bytes, which in newer glibcs goes through several functions. */
static struct {
    ThreadId thread;
    Addr return_address;
} last_call;

static void note_caller(GuestState *guest UNUSED)
{
    if (last_call.thread == VG_(get_running_tid)())
        return;
    last_call.thread = VG_(get_running_tid)();
    last_call.return_address = guest_return_address(last_call.thread);
}

void hash_seeds_after_system_call(const SystemCall *call)
{
    if (call->thread == last_call.thread)
        last_call.thread = VG_INVALID_THREADID;
}

/* libc's other wrappers have at most a few words. A static program is its own caller. */
static const NSegment *find_calling_code(ThreadId thread)
{
    enum { MOST_WORDS = 8 };
    const NSegment *caller = VG_(am_find_nsegment)(last_call.return_address);
    if (thread == last_call.thread && caller)
        return caller;
    const NSegment *libc = VG_(am_find_nsegment)(VG_(get_IP)(thread));
    const NSegment *segment =
        GUEST_LINK >= 0 ? VG_(am_find_nsegment)(guest_return_address(thread)) : NULL;
    const Addr *stack = (const Addr *)VG_(get_SP)(thread);
    for (size_t i = 0; !is_other_code(segment, libc); i++) {
        if (i == MOST_WORDS || !is_readable((Addr)&stack[i], sizeof(Addr)))
            return libc;
        segment = VG_(am_find_nsegment)(stack[i]);
    }
    return segment;
}

const char *hash_seeds_find_caller(ThreadId thread)
{
    const char *path = VG_(am_get_filename)(find_calling_code(thread));
    return path ? file_name_of(path) : "";
}

bool hash_seeds_are_wanted(ThreadId thread, size_t size, UWord flags)
{
    enum { XML_SEED_SIZE = 8, RUST_SEED_SIZE = 16, INTERPRETER_SEED_SIZE = 24 };
    static bool has_interpreter_seed;
    const char *caller = hash_seeds_find_caller(thread);
    if (skip_prefix(caller, "libexpat.so"))
        return size == XML_SEED_SIZE || size == 2 * XML_SEED_SIZE;
    if (size == XML_SEED_SIZE)
        return skip_prefix(caller, "libxml2.so");
    /* Of Rust's code, only HashMap accepts insecure bytes. */
    if (size == RUST_SEED_SIZE)
        return flags == MAY_BE_INSECURE && loaded_code_is_rust(find_calling_code(thread));
    /* Ruby and Python ask for theirs first, before they run any code. */
    if (size != INTERPRETER_SEED_SIZE || has_interpreter_seed || !interpreter_is_starting())
        return false;
    return has_interpreter_seed = VG_(strstr)(caller, "ruby") ||
                                  (VG_(strstr)(caller, "python") && flags == DOES_NOT_BLOCK);
}

/* These give out what a generator in the process has made, with no system call. */
static void use_generator(GuestState *guest UNUSED)
{
    random_note_use();
}

/* With 0, Jansson would read a seed from /dev/urandom. */
static void seed_jansson(GuestState *guest)
{
    *guest_argument(guest, 0) = MAX(*guest_argument(guest, 0), 1);
}

void hash_seeds_init(void)
{
    static const NamedHook hooks[] = {HOOK("RAND_bytes_ex", use_generator),
                                      HOOK("RAND_priv_bytes_ex", use_generator),
                                      HOOK("json_object_seed", seed_jansson),
                                      {0}};
    static const HookSet set = {NULL, hooks, NULL};
    static const NamedHook callers[] = {
        HOOK("getrandom", note_caller), HOOK("arc4random_buf", note_caller), {0}};
    static const HookSet libc = {LIBC_FUNCTION, callers, NULL};
    loaded_code_watch(&libc);
    if (options.random == RANDOM_HASH_SEEDS)
        loaded_code_watch(&set);
}
