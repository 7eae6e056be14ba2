/*
 * As a test, Criterion.rs calls each benchmark once, with a Bencher of one iteration. Its methods
 * iter, iter_custom and iter_batched are never inlined, so breakpoints show their starts and ends.
 */
#include "probe/breakpoint.h"
#include "probe/frameworks/job.h"
#include "probe/frameworks/own_symbols.h"
#include "probe/interpose.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unwind.h>
#include <valgrind/valgrind.h>

#ifdef BREAKPOINT

typedef struct {
    Code *address;
    Code original;
} Trap;

typedef struct {
    Trap trap;
    bool is_batched, is_async;
} Method;

enum { METHOD_LIMIT = 1 << 16, CLOCK_LIMIT = 256, BENCHER_WORDS = 7 };

static Method methods[METHOD_LIMIT];
static size_t method_count;
static uintptr_t clock_functions[CLOCK_LIMIT];
static size_t clock_count;

/* The call of a method that is under way. */
static struct {
    Method *method;
    Trap end;
    bool counts, is_timing;
} call;

/*
 * A batched method reads the clock first and last, and between those around each batch, from two
 * places in its code.
 */
static struct Batches {
    bool are_watched;
    pthread_t thread;
    const uint64_t *bencher;
    uint64_t untouched[BENCHER_WORDS];
    uintptr_t function, starting_place, stopping_place;
    size_t other_readings;
} batches;

static void write_code(Code *address, Code code)
{
    if (!code_patch(address, code))
        job_fail("benchcli may not set a breakpoint in Criterion's code");
    VALGRIND_DISCARD_TRANSLATIONS(address, sizeof code);
}

static void set_trap(Trap *trap, Code *address)
{
    *trap = (Trap){address, *address};
    write_code(address, BREAKPOINT);
}

static void set_timer(bool runs)
{
    job_set_timer(call.is_timing = runs);
}

/*
 * Rust may put fields in any order. In a new Bencher the iterations are 1, and the others are an
 * address, or start with a zero byte.
 */
static uint64_t *find_iterations(uint64_t *bencher)
{
    size_t zeros = 0;
    uint64_t *one = NULL;
    for (size_t i = BENCHER_WORDS; i-- > 0;) {
        zeros += (uint32_t)bencher[i] == 0;
        one = bencher[i] == 1 ? &bencher[i] : one;
    }
    return zeros >= 3 ? one : NULL;
}

/* An AsyncBencher has its runner, and the address of a Bencher that is further up the stack. */
static uint64_t *find_bencher(uint64_t **wrapper)
{
    enum { WRAPPER_WORDS = 16, FARTHEST = 1 << 20 };
    uintptr_t top = (uintptr_t)environ - BENCHER_WORDS * sizeof(uint64_t);
    for (size_t i = 0; i < WRAPPER_WORDS; i++) {
        uintptr_t address = (uintptr_t)wrapper[i];
        if (address - (uintptr_t)wrapper < FARTHEST && address < top &&
            address % sizeof(uint64_t) == 0 && find_iterations(wrapper[i]))
            return wrapper[i];
    }
    return NULL;
}

static void start_call(Method *method, const mcontext_t *registers)
{
    static uint64_t place;
    write_code(method->trap.address, method->trap.original);
    call.method = method;
    set_trap(&call.end, RETURN_ADDRESS(registers));
    void *self = FIRST_ARGUMENT(registers);
    uint64_t *bencher = method->is_async ? find_bencher(self) : self;
    uint64_t *iterations = bencher ? find_iterations(bencher) : NULL;
    /* A benchmark may call a second method, with the Bencher that it has used. */
    place += iterations != NULL;
    call.counts = place == job.place;
    if (!call.counts)
        return;
    if (iterations)
        *iterations = job.iterations;
    batches = (struct Batches){method->is_batched, pthread_self(),
                               method->is_async ? bencher : NULL, .function = 0};
    if (batches.bencher)
        memcpy(batches.untouched, batches.bencher, sizeof batches.untouched);
    if (!method->is_batched)
        set_timer(true);
}

static void end_call(void)
{
    if (batches.are_watched && (call.is_timing || batches.other_readings != 1))
        job_fail("benchcli cannot tell the set-up of iter_batched from its routine, as one of "
                 "them reads the clock, or the measurement does not; move such readings into a "
                 "function that is never inlined, or use iter");
    if (call.is_timing)
        set_timer(false);
    batches.are_watched = false;
    write_code(call.end.address, call.end.original);
    call.end.address = NULL;
    write_code(call.method->trap.address, BREAKPOINT);
}

static Method *find_method(const Code *address)
{
    for (size_t i = 0; i < method_count; i++)
        if (methods[i].trap.address == address)
            return &methods[i];
    return NULL;
}

static void on_trap(int number, siginfo_t *info __attribute__((unused)), void *context)
{
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
    registers->PROGRAM_COUNTER -= TRAP_ADVANCE;
    const Code *address = (const Code *)registers->PROGRAM_COUNTER;
    Method *method = NULL;
    if (address == call.end.address)
        end_call();
    else if ((method = find_method(address)))
        start_call(method, registers);
    else
        signal(number, SIG_DFL);
}

/* Who has called Rust's functions for the clock. */
typedef struct {
    uintptr_t first_place; /* that clock_gettime returns to; 0 once it is reached */
    uintptr_t function, place;
} Reader;

static _Unwind_Reason_Code find_reader(struct _Unwind_Context *frame, void *context)
{
    Reader *reader = context;
    if (reader->first_place != 0 && _Unwind_GetIP(frame) != reader->first_place)
        return _URC_NO_REASON;
    *reader = (Reader){0, _Unwind_GetRegionStart(frame), _Unwind_GetIP(frame)};
    for (size_t i = 0; i < clock_count; i++)
        if (clock_functions[i] == reader->function)
            return _URC_NO_REASON;
    return _URC_END_OF_STACK;
}

/* Whether the timer runs after this reading. */
static bool follow_reading(Reader reader, bool was_timing)
{
    if (batches.function == 0) {
        /* An executor may read the clock before the method starts, which changes the Bencher. */
        if (!batches.bencher ||
            memcmp(batches.bencher, batches.untouched, sizeof batches.untouched) != 0)
            batches.function = reader.function;
        return false;
    }
    if (reader.function != batches.function)
        return was_timing;
    uintptr_t *expected = was_timing ? &batches.stopping_place : &batches.starting_place;
    if (*expected == 0)
        *expected = reader.place;
    batches.other_readings += *expected != reader.place;
    return *expected == reader.place ? !was_timing : was_timing;
}

static void note_reading(void *first_place)
{
    bool was_timing = call.is_timing;
    if (was_timing)
        set_timer(false);
    Reader reader = {.first_place = (uintptr_t)first_place};
    _Unwind_Backtrace(find_reader, &reader);
    if (follow_reading(reader, was_timing))
        set_timer(true);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
    /* The marks of a native run read the clock too. */
    static bool is_noting;
    if (batches.are_watched && pthread_equal(batches.thread, pthread_self()) && !is_noting) {
        is_noting = true;
        note_reading(__builtin_return_address(0));
        is_noting = false;
    }
    return NEXT(clock_gettime)(clock, now);
}

/* In either of Rust's manglings, each part of a name follows its length. */
static bool is_of_bencher(const char *name)
{
    enum { LONGEST_START = 32 };
    const char *module = strstr(name, "9criterion7bencher");
    if (!module || !strstr(module, "Bencher"))
        return false;
    return strncmp(name, "_RINvM", strlen("_RINvM")) == 0
               ? module - name < LONGEST_START
               : module == name + strlen("_ZN") && !strstr(name, "closure");
}

static void add_method(const char *name, Code *address)
{
    const char *type = strstr(name, "Bencher");
    const char *own = strstr(type, "iter");
    bool is_batched = own && strncmp(own, "iter_batched", strlen("iter_batched")) == 0;
    bool is_whole = own && (strncmp(own, "iter_custom", strlen("iter_custom")) == 0 ||
                            (own[-1] == '4' && own[strlen("iter")] != '_'));
    if (!(is_batched || is_whole) || *address == BREAKPOINT || method_count == METHOD_LIMIT)
        return;
    Method *method = &methods[method_count++];
    *method = (Method){.is_batched = is_batched, type[-1] == 'c'};
    set_trap(&method->trap, address);
}

static bool is_of_clock(const char *name)
{
    return strstr(name, "7Instant3now") || strstr(name, "7Instant7elapsed") ||
           strstr(name, "8Timespec3now") ||
           (strstr(name, "WallTime") && (strstr(name, "5start") || strstr(name, "3end")));
}

static void note_symbol(const char *name, void *address)
{
    if (is_of_bencher(name))
        add_method(name, address);
    else if (clock_count < CLOCK_LIMIT && is_of_clock(name))
        clock_functions[clock_count++] = (uintptr_t)address;
}

void criterion_take_charge(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    own_symbols_visit(NULL, note_symbol);
}

#else

void criterion_take_charge(void)
{
}

#endif
