#include "engine/amd64/code_layout.h"

#include "engine/amd64/x86.h"
#include "engine/core/pages.h"

/* The table has room for exits that are this far apart, which is less than most are. */
enum { EXIT_DISTANCE = 128, JUMP = 0xe9 };

/* Places are offsets from cache.code. Exits are named by their numbers, and 0 ends a list. */
typedef struct {
    CodeExit code;
    const Layout *owner;
    uint32_t jump;         /* the end of the jump to the stored code; 0 while it is linked */
    uint32_t linked_place; /* from which the running code depends on the target */
    uint32_t next_link;
} StoredExit;

static struct {
    uint8_t *code; /* the running code, and from `half` on what is stored */
    StoredExit *exits;
    uint32_t half, running_end, stored_end, exit_count, exit_limit;
} cache;

void code_layout_init(void)
{
    cache.half = (uint32_t)pages_room_for_code() / 2;
    cache.exit_limit = cache.half / EXIT_DISTANCE;
    cache.code = pages_allocate_large(pages_room_for_code());
    cache.exits = pages_allocate_growing(cache.exit_limit * sizeof *cache.exits);
    code_layout_forget();
}

void code_layout_forget(void)
{
    cache.running_end = cache.exit_count = 1;
    cache.stored_end = cache.half;
}

void code_layout_release(void)
{
    pages_renew_as_large(cache.code, 2 * (size_t)cache.half);
}

bool code_layout_holds(Addr address)
{
    return address - (Addr)cache.code < cache.stored_end;
}

size_t code_layout_size(void)
{
    return cache.stored_end - cache.half;
}

bool code_layout_is_full(void)
{
    return cache.running_end + 3 * CODE_LIMIT > cache.half;
}

bool code_layout_is_nearly_full(void)
{
    return MAX(cache.running_end, code_layout_size()) + 4 * CODE_LIMIT > cache.half ||
           cache.exit_count + CODE_LIMIT / sizeof(CodeExit) > cache.exit_limit;
}

/*
 * It writes up to 7 bytes more. After a `rep movsb`, AMD's Zen 5 now and then runs the bytes that
 * were there before.
 */
static void copy_code(uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(LooseWord))
        *(volatile LooseWord *)(to + done) = *(const LooseWord *)(from + done);
}

/* The four bytes that end at this place. */
static LooseHalf *field_before(uint32_t place)
{
    return (LooseHalf *)(cache.code + place) - 1;
}

static void aim(uint32_t jump, uint32_t target)
{
    *field_before(jump) = target - jump;
}

static uint32_t write_jump(uint32_t place, uint32_t target)
{
    cache.code[place] = JUMP;
    aim(place + JUMP_SIZE, target);
    return place + JUMP_SIZE;
}

static void invert_condition(uint32_t jump)
{
    cache.code[jump - JUMP_SIZE] ^= 1;
}

void code_layout_store(Layout *layout, const uint8_t *translation, size_t size)
{
    CodeFooter footer = ((const CodeFooter *)(translation + size))[-1];
    *layout = (Layout){footer, cache.stored_end, cache.exit_count, {0}, 0};
    const CodeExit *exits = (const CodeExit *)(translation + footer.code_size);
    size_t jumps_size = footer.jump_count * sizeof(CodeJump);
    copy_code(cache.code + cache.stored_end, translation, footer.code_size);
    copy_code(cache.code + cache.stored_end + footer.code_size,
              (const uint8_t *)(exits + footer.exit_count), jumps_size);
    for (const CodeExit *exit = exits; exit < exits + footer.exit_count; exit++) {
        if (exit->is_direct)
            *field_before(cache.stored_end + exit->end) = cache.exit_count;
        cache.exits[cache.exit_count++] = (StoredExit){*exit, .owner = layout};
    }
    cache.stored_end += footer.code_size + (uint32_t)jumps_size;
}

/* The copy jumps to the stored slow paths, and those come back to the copy. */
static void append_part(const Layout *layout, uint32_t start, uint32_t end)
{
    if (start == end)
        return;
    const uint8_t *stored = cache.code + layout->stored;
    const CodeJump *jumps = (const CodeJump *)(stored + layout->footer.code_size);
    uint32_t copy = cache.running_end - start;
    copy_code(cache.code + cache.running_end, stored + start, end - start);
    cache.running_end += end - start;
    for (const CodeJump *jump = jumps; jump < jumps + layout->footer.jump_count; jump++) {
        bool leaves_part = jump->end - start - 1 < end - start;
        bool enters_part = jump->target - start - 1 < end - start;
        if (leaves_part && jump->target >= layout->footer.main_size)
            aim(copy + jump->end, layout->stored + jump->target);
        else if (enters_part && jump->end > layout->footer.main_size)
            aim(layout->stored + jump->end, copy + jump->target);
    }
}

/* In place of each exit it has a jump to that. */
static void append_main_line(const Layout *layout)
{
    uint32_t start = layout->footer.starts[ENTER_AFTER_FIRST_FETCH];
    StoredExit *exits = &cache.exits[layout->first_exit];
    for (StoredExit *exit = exits; exit < exits + layout->footer.exit_count; exit++) {
        append_part(layout, start, exit->code.start);
        if (exit->code.is_side_exit)
            invert_condition(cache.running_end);
        else
            cache.running_end = write_jump(cache.running_end, 0);
        aim(exit->jump = cache.running_end, layout->stored + exit->code.start);
        start = exit->code.end;
    }
    append_part(layout, start, layout->footer.main_size);
}

/* What is appended goes on into the block. */
static void append_entrance(Layout *layout, Entrance entrance)
{
    const uint8_t *starts = layout->footer.starts;
    for (; entrance < ENTRANCE_COUNT && layout->entrances[entrance] == 0; entrance++) {
        layout->entrances[entrance] = cache.running_end;
        if (entrance == ENTER_AFTER_FIRST_FETCH)
            append_main_line(layout);
        else
            append_part(layout, starts[entrance], starts[entrance + 1]);
    }
    if (entrance < ENTRANCE_COUNT)
        cache.running_end = write_jump(cache.running_end, layout->entrances[entrance]);
}

Addr code_layout_enter(Layout *layout)
{
    if (layout->entrances[ENTER_AT_START] == 0)
        append_entrance(layout, ENTER_AT_START);
    return (Addr)cache.code + layout->entrances[ENTER_AT_START];
}

Addr code_layout_target_of(uint32_t exit_number)
{
    return cache.exits[exit_number].code.target;
}

static bool is_last_jump(const StoredExit *exit)
{
    return exit->jump == cache.running_end && cache.code[exit->jump - JUMP_SIZE] == JUMP;
}

/* The exit goes on with what is appended next, and if it can, with no jump. */
static void lead_to_end(StoredExit *exit)
{
    StoredExit *other = exit + 1;
    if (is_last_jump(exit)) {
        cache.running_end -= JUMP_SIZE;
    } else if (cache.code[exit->jump - JUMP_SIZE] != JUMP && other->owner == exit->owner &&
               other < cache.exits + cache.exit_count && other->jump == exit->jump + JUMP_SIZE &&
               is_last_jump(other)) {
        invert_condition(cache.running_end = other->jump = exit->jump);
        aim(other->jump, other->owner->stored + other->code.start);
    } else {
        aim(exit->jump, cache.running_end);
    }
    exit->jump = 0;
}

/* Of entrances that are at one place, the last needs no jump to the others. */
static Entrance choose_entrance(const CodeExit *exit, const uint8_t *starts)
{
    Entrance entrance = exit->entrance;
    if (!exit->keeps_tally && starts[ENTER_AFTER_LOOKUP] != TIME_CHECK_SIZE)
        entrance = MIN(entrance, ENTER_AFTER_TIME_CHECK);
    while (entrance + 1 < ENTRANCE_COUNT && starts[entrance + 1] == starts[entrance])
        entrance++;
    return entrance;
}

Addr code_layout_link(uint32_t exit_number, Layout *target)
{
    StoredExit *exit = &cache.exits[exit_number];
    Entrance entrance = choose_entrance(&exit->code, target->footer.starts);
    lead_to_end(exit);
    append_part(exit->owner, exit->code.start, exit->code.flags_start);
    exit->code.start = exit->code.flags_start;
    exit->linked_place = cache.running_end;
    exit->next_link = target->first_link;
    target->first_link = exit_number;
    if (!target->footer.ignores_flags)
        append_part(exit->owner, exit->code.flags_start, exit->code.end - LINK_CALL_SIZE);
    append_entrance(target, entrance);
    return (Addr)cache.code + target->entrances[entrance];
}

/* The jump may overwrite the start of the block, which has no use for it any more. */
void code_layout_unlink(const Layout *layout)
{
    for (uint32_t number = layout->first_link; number != 0;) {
        StoredExit *exit = &cache.exits[number];
        exit->jump = write_jump(exit->linked_place, exit->owner->stored + exit->code.start);
        number = exit->next_link;
    }
}
