#include "php/callgrind_totals.h"

#include "php/native_call.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CANDIDATE_LIMIT = 4096, MAPS_SIZE = 1 << 18, TRIAL_ROUNDS = 1000 };

static const char maps_path[] = "/proc/self/maps";

typedef struct {
    const uint64_t *place;
    uint64_t before[SLOT_COUNT];
} Candidate;

static Candidate candidates[CANDIDATE_LIMIT];
static size_t candidate_count;

/* By the time that an extension loads, PHP has run millions of instructions of every kind. */
static NATIVE bool looks_like_totals(const uint64_t *slots)
{
    if (slots[SLOT_IR] < 1000000 || slots[SLOT_IR] > UINT64_C(1) << 40)
        return false;
    for (size_t i = SLOT_IR + 1; i < SLOT_COUNT; i++) {
        bool starts_group = i == SLOT_DR || i == SLOT_DW || i == SLOT_BC || i == SLOT_BI;
        if (slots[i] == 0 || slots[i] > (starts_group ? slots[SLOT_IR] / 2 : slots[i - 1]))
            return false;
    }
    return true;
}

static NATIVE void scan(const uint64_t *start, const uint64_t *end)
{
    for (; start + SLOT_COUNT <= end && candidate_count < CANDIDATE_LIMIT; start++) {
        if (!looks_like_totals(start))
            continue;
        Candidate *candidate = &candidates[candidate_count++];
        candidate->place = start;
        for (size_t i = 0; i < SLOT_COUNT; i++)
            candidate->before[i] = start[i];
    }
}

static NATIVE const uint64_t *take_address(const char **text)
{
    uintptr_t address = 0;
    for (char digit; (digit = *(*text)++) >= '0';)
        address = address * 16 + (uintptr_t)(digit >= 'a' ? digit - 'a' + 10 : digit - '0');
    return (const uint64_t *)address;
}

/* Valgrind's heap is private memory with every permission and no file. */
static NATIVE bool is_heap(const char *rest)
{
    const char *wanted = "rwxp 00000000 00:00 0";
    while (*wanted && *wanted == *rest++)
        wanted++;
    return !*wanted;
}

static NATIVE_ENTRY(list_candidates, char *maps, size_t size)
{
    long file = syscall(SYS_openat, AT_FDCWD, maps_path, O_RDONLY);
    size_t length = 0;
    for (long got; (got = syscall(SYS_read, file, maps + length, size - 1 - length)) > 0;)
        length += (size_t)got;
    syscall(SYS_close, file);
    for (const char *next = maps; next < maps + length;) {
        const uint64_t *start = take_address(&next);
        const uint64_t *end = take_address(&next);
        if (start && next < maps + length && is_heap(next))
            scan(start, end);
        while (next < maps + length && *next++ != '\n')
            ;
    }
    return 0;
}

static void do_nothing(void)
{
}

/* A round has one indirect branch, more conditional ones, more writes yet, and most reads. */
static void run_trial(void)
{
    static void (*volatile indirect)(void) = do_nothing;
    static volatile unsigned cell;
    for (unsigned round = 0; round < TRIAL_ROUNDS; round++) {
        indirect();
        for (volatile unsigned i = 0; i < 3; i = i + 1)
            cell = cell + cell + cell;
    }
}

static NATIVE bool followed_trial(const Candidate *candidate, uint64_t rounds)
{
    uint64_t moved[SLOT_COUNT];
    uint64_t misses = 0;
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        moved[i] = candidate->place[i] - candidate->before[i];
        if (i != SLOT_IR && i != SLOT_DR && i != SLOT_DW && i != SLOT_BC && i != SLOT_BI &&
            i != SLOT_BCM)
            misses |= moved[i];
    }
    return moved[SLOT_IR] > moved[SLOT_DR] && moved[SLOT_DR] > moved[SLOT_DW] &&
           moved[SLOT_DW] > moved[SLOT_BC] && moved[SLOT_BC] > 3 * rounds &&
           moved[SLOT_BI] >= rounds && moved[SLOT_BI] < rounds + rounds / 10 &&
           misses < rounds / 10;
}

/* Callgrind copies the totals at each call, so copies follow the trial too, but lag behind. */
static NATIVE_ENTRY(pick_candidate, const uint64_t **found, uint64_t rounds)
{
    for (const Candidate *candidate = candidates; candidate < candidates + candidate_count;
         candidate++)
        if (followed_trial(candidate, rounds) &&
            (!*found || candidate->place[SLOT_IR] > (*found)[SLOT_IR]))
            *found = candidate->place;
    return *found ? (*found)[SLOT_IR] : 0;
}

const volatile uint64_t *callgrind_totals_find(void)
{
    static char maps[MAPS_SIZE];
    const uint64_t *found = NULL;
    /* Native code would not survive a system call that fails. */
    if (access(maps_path, R_OK) != 0)
        return NULL;
    (void)CALL_NATIVE(list_candidates, maps, sizeof maps);
    run_trial();
    /* No function is called between these two, so only the real totals can have moved. */
    uintptr_t first_look = CALL_NATIVE(pick_candidate, &found, TRIAL_ROUNDS);
    return CALL_NATIVE(pick_candidate, &found, TRIAL_ROUNDS) > first_look ? found : NULL;
}
