#include "engine/hash_seeds.h"

#include "engine/address_space.h"
#include "engine/clock_seeds.h"
#include "engine/interpreter.h"
#include "engine/options.h"
#include "engine/random.h"
#include "engine/text.h"

/* The flags of getrandom. */
enum { DOES_NOT_BLOCK = 1, MAY_BE_INSECURE = 4 };

enum { RUST_FILE_LIMIT = 64 };

static ULong rust_inodes[RUST_FILE_LIMIT];
static size_t rust_count;
static bool has_go_symbols;

void hash_seeds_note_code(const NSegment *segment, const Symbols *symbols)
{
    if (symbols->is_rust && rust_count < RUST_FILE_LIMIT)
        rust_inodes[rust_count++] = segment->ino;
    has_go_symbols |= symbols->offsets[FUNCTION_GO_MONITOR] != 0;
}

/* libc's wrappers of system calls have at most a few words. A static program is its own caller. */
static const NSegment *find_calling_code(ThreadId thread)
{
    enum { MOST_WORDS = 8 };
    const NSegment *libc = VG_(am_find_nsegment)(VG_(get_IP)(thread));
    const Addr *stack = (const Addr *)VG_(get_SP)(thread);
    for (size_t i = 0; i < MOST_WORDS && is_readable((Addr)&stack[i], sizeof(Addr)); i++) {
        const NSegment *segment = VG_(am_find_nsegment)(stack[i]);
        if (segment && segment->kind == SkFileC && segment->hasX && segment != libc)
            return segment;
    }
    return libc;
}

const char *hash_seeds_find_caller(ThreadId thread)
{
    const char *path = VG_(am_get_filename)(find_calling_code(thread));
    return path ? file_name_of(path) : "";
}

static bool is_called_by_rust(ThreadId thread)
{
    for (size_t i = 0; i < rust_count; i++)
        if (rust_inodes[i] == find_calling_code(thread)->ino)
            return true;
    return false;
}

bool hash_seeds_are_wanted(ThreadId thread, size_t size, UWord flags)
{
    enum { XML_SEED_SIZE = 8, RUST_SEED_SIZE = 16, INTERPRETER_SEED_SIZE = 24 };
    static bool has_interpreter_seed;
    const char *caller = hash_seeds_find_caller(thread);
    if (size == XML_SEED_SIZE)
        return skip_prefix(caller, "libxml2.so") || skip_prefix(caller, "libexpat.so");
    /* Of Rust's code, only HashMap accepts insecure bytes. */
    if (size == RUST_SEED_SIZE)
        return flags == MAY_BE_INSECURE && is_called_by_rust(thread);
    /* Ruby and Python ask for theirs first, before they run any code. */
    if (size != INTERPRETER_SEED_SIZE || has_interpreter_seed || !interpreter_is_starting())
        return false;
    return has_interpreter_seed = VG_(strstr)(caller, "ruby") ||
                                  (VG_(strstr)(caller, "python") && flags == DOES_NOT_BLOCK);
}

/*
 * Go has one generator for maps, math/rand and temporary names, and seeds it from AT_RANDOM. So the
 * last two get the system's numbers in place of its answers, which takes the program's symbols.
 */
void hash_seeds_start_go(void)
{
    if (options.random == RANDOM_HASH_SEEDS && has_go_symbols)
        random_fix(address_space_random_bytes(), ADDRESS_SPACE_RANDOM_SIZE);
    else
        random_note_use();
}

static bool go_wants_random;

static void enter_go_source(GuestState *guest UNUSED)
{
    go_wants_random = true;
}

static void return_system_number(GuestState *guest)
{
    guest->guest_RAX = random_system_number();
}

static void enter_old_go_source(GuestState *guest)
{
    hooks_call_on_return(guest, return_system_number);
}

static void enter_go_generator(GuestState *guest)
{
    if (go_wants_random)
        enter_old_go_source(guest);
    go_wants_random = false;
}

/* V8's generator also seeds Math.random, so it stays as it is, and only these answers are fixed. */
static uint32_t identity_mask;

static void return_identity_hash(GuestState *guest)
{
    guest->guest_RAX = MAX(random_fixed_number() & identity_mask, 1);
}

static void make_identity_hash(GuestState *guest)
{
    identity_mask = (uint32_t)guest->guest_RSI;
    hooks_call_on_return(guest, return_identity_hash);
}

static void return_string_seed(GuestState *guest)
{
    guest->guest_RAX = random_fixed_number();
}

static void make_string_seed(GuestState *guest)
{
    hooks_call_on_return(guest, return_string_seed);
}

static void return_any_address(GuestState *guest)
{
    guest->guest_RAX = 0;
}

/* Its tables also hash addresses. Valgrind's own choice of them is the same in every run. */
static void choose_heap_address(GuestState *guest)
{
    hooks_call_on_return(guest, return_any_address);
}

/* These give out what a generator in the process has made, with no system call. */
static void use_generator(GuestState *guest UNUSED)
{
    random_note_use();
}

/* With 0, Jansson would read a seed from /dev/urandom. */
static void seed_jansson(GuestState *guest)
{
    guest->guest_RDI = MAX(guest->guest_RDI, 1);
}

Hook *hash_seeds_find_hook(Function function)
{
    static Hook *const hooks[FUNCTION_COUNT] = {[FUNCTION_GO_TICKS] = clock_seeds_read_go_ticks,
                                                [FUNCTION_GO_GENERATOR] = enter_go_generator,
                                                [FUNCTION_GO_RAND_INT] = enter_go_source,
                                                [FUNCTION_GO_RAND_UINT] = enter_go_source,
                                                [FUNCTION_GO_RAND_V2] = enter_go_source,
                                                [FUNCTION_GO_RAND_V2_POINTER] = enter_go_source,
                                                [FUNCTION_GO_TEMPORARY_NAME] = enter_go_source,
                                                [FUNCTION_GO_OLD_RAND] = enter_old_go_source,
                                                [FUNCTION_GO_OLD_TEMPORARY_NAME] =
                                                    enter_old_go_source,
                                                [FUNCTION_V8_IDENTITY_HASH] = make_identity_hash,
                                                [FUNCTION_V8_STRING_SEED] = make_string_seed,
                                                [FUNCTION_V8_HEAP_ADDRESS] = choose_heap_address,
                                                [FUNCTION_V8_MATH_RANDOM] = use_generator,
                                                [FUNCTION_OPENSSL_RANDOM] = use_generator,
                                                [FUNCTION_OPENSSL_PRIVATE_RANDOM] = use_generator,
                                                [FUNCTION_JANSSON_SEED] = seed_jansson};
    return options.random == RANDOM_HASH_SEEDS ? hooks[function] : NULL;
}
