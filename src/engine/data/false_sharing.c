#include "engine/data/false_sharing.h"

#include "engine/core/pages.h"
#include "engine/core/table.h"
#include "engine/core/thread_limit.h"
#include "engine/data/uses.h"
#include "engine/profile/profile.h"

/* A line that is only handed over, as after it was set up, does not count. */
enum { LINE_LIMIT = 1 << 18, FEWEST_TURNS = 4, REMEMBERED_THREADS = 1 << 16 };

/* What one thread has done with a line since another last used it. */
typedef struct {
    uint64_t used, written;
    uint32_t thread, turns;
} User;

typedef struct {
    Key key; /* the line */
    User last, former;
    uint64_t shared_turns; /* in a row */
} Line;

static Table lines;

/* Threads are numbered here in the order of their starts, and the first is 0. */
static uint32_t *numbers; /* by ThreadId */
static uint32_t *ends;    /* by number: that of the newest thread when it ended, or 0 */
static uint32_t newest, ending;

void false_sharing_init(void)
{
    table_init(&lines, sizeof(Line), LINE_LIMIT);
    numbers = pages_allocate(thread_limit * sizeof *numbers);
    ends = pages_allocate(REMEMBERED_THREADS * sizeof *ends);
}

void false_sharing_start_thread(ThreadId thread)
{
    ends[(numbers[thread] = ++newest) % REMEMBERED_THREADS] = 0;
}

void false_sharing_end_thread(ThreadId thread)
{
    ends[numbers[thread] % REMEMBERED_THREADS] = newest;
}

/* On a busy machine, valgrind may run one to its end before the other, so only lifetimes count. */
static bool shares_falsely(User last, User former)
{
    uint32_t end = former.thread != 0 ? ends[former.thread % REMEMBERED_THREADS] : 0;
    return (end == 0 || end >= last.thread) && last.turns <= former.turns &&
           (last.written | former.written) != 0 && (last.written & former.used) == 0 &&
           (former.written & last.used) == 0;
}

static void count(Addr line, User user)
{
    uses_add_false_sharing(line +
                           (Addr)__builtin_ctzll(user.written != 0 ? user.written : user.used));
}

static void note_line(uint64_t address, uint64_t used, uint64_t written)
{
    if (table_is_full(&lines))
        table_clear(&lines);
    Line *line = table_row(&lines, table_find_or_add(&lines, (Key){address, 0, 0}));
    if (line->last.thread != ending) {
        line->former = line->last;
        line->last = (User){.thread = ending};
    }
    line->last =
        (User){line->last.used | used, line->last.written | written, ending, line->last.turns + 1};
    if (shares_falsely(line->last, line->former))
        line->shared_turns++;
    else if (line->last.turns > line->former.turns)
        return;
    else
        line->shared_turns = 0;
    if (line->shared_turns >= FEWEST_TURNS && profile_is_recording()) {
        count(address, line->last);
        count(address, line->former);
    }
}

void false_sharing_end_turn(ThreadId thread)
{
    ending = numbers[thread];
    if (newest > 0)
        line_watch_end_turn(note_line);
}
