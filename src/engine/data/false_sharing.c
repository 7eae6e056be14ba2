#include "engine/data/false_sharing.h"

#include "engine/core/table.h"
#include "engine/data/uses.h"
#include "engine/profile/profile.h"

/* Threads that only run one after the other hand a line over once or twice. */
enum { LINE_LIMIT = 1 << 18, FEWEST_HANDOVERS = 4 };

typedef struct {
    Key key;                /* the line */
    uint64_t used, written; /* by its last thread */
    ThreadId thread;
    uint32_t handovers;
} Line;

static Table lines;
static ThreadId ending_thread;

void false_sharing_init(void)
{
    table_init(&lines, sizeof(Line), LINE_LIMIT);
}

static void count(Addr line, uint64_t used, uint64_t written)
{
    uses_add_false_sharing(line + (Addr)__builtin_ctzll(written != 0 ? written : used));
}

static void note_line(uint64_t address, uint64_t used, uint64_t written)
{
    if (table_is_full(&lines))
        table_clear(&lines);
    Line *line = table_row(&lines, table_find_or_add(&lines, (Key){address, 0, 0}));
    if (line->thread == ending_thread) {
        line->used |= used;
        line->written |= written;
        return;
    }
    bool is_false = line->used != 0 && (written | line->written) != 0 &&
                    (written & line->used) == 0 && (line->written & used) == 0;
    line->handovers = is_false ? line->handovers + 1 : 0;
    if (line->handovers >= FEWEST_HANDOVERS && profile_is_recording()) {
        count(address, used, written);
        count(address, line->used, line->written);
    }
    *line = (Line){line->key, used, written, ending_thread, line->handovers};
}

void false_sharing_end_turn(ThreadId thread)
{
    ending_thread = thread;
    line_watch_end_turn(note_line);
}
