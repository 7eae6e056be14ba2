#include "engine/data/pointers.h"

#include "engine/core/channel.h"
#include "engine/core/text.h"
#include "engine/data/owners.h"
#include "engine/data/variables.h"
#include "engine/profile/call_stack.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

enum { SEEN_LIMIT = 1 << 18, MOST_FRAMES = 8, MOST_WRAPPERS = 6 };

/* In bytes. A function that calls nothing may keep variables below its stack pointer. */
enum { SCANNED_SIZE = 512, RED_ZONE = 128 };

static Table seen;
static bool has_seen_lines; /* without debug information, nothing has a type */

void pointers_init(void)
{
    table_init(&seen, sizeof(Key), SEEN_LIMIT);
}

static bool has_lines(Addr instruction)
{
    CodeFunction function = mappings_find_function(instruction);
    bool has = function.start != 0 && function.size_without_lines == 0;
    has_seen_lines |= has;
    return has;
}

static void send(EnginePointer pointer)
{
    Key key = {hash_mix(pointer.source, (uint64_t)pointer.place), pointer.target, pointer.kind};
    if (table_is_full(&seen) || table_find(&seen, key) != 0)
        return;
    table_add(&seen, key);
    owners_define(pointer.target);
    if (pointer.kind == POINTER_IN_DATA)
        owners_define((uint32_t)pointer.source);
    else
        mappings_announce(pointer.source);
    channel_append(ENGINE_POINTERS, &pointer, sizeof pointer);
}

static void look_at(Addr value, EnginePointer pointer)
{
    Extent block = blocks_find_allocated(value);
    pointer.target = block.owner;
    pointer.target_offset = value - block.start;
    if (block.owner != 0)
        send(pointer);
}

/* Places are counted from `base`. */
static void scan(Addr start, Addr end, Addr base, EnginePointer pointer)
{
    start = VG_ROUNDUP(start, sizeof(Addr));
    if (start >= end || !is_readable(start, end - start))
        return;
    for (Addr address = start; address + sizeof(Addr) <= end; address += sizeof(Addr)) {
        pointer.place = (int64_t)(address - base);
        if (pointer.kind != POINTER_IN_DATA ||
            owner_at((uint32_t)pointer.source)->key.kind != OWNER_HEAP ||
            blocks_find_allocated(address).start == base)
            look_at(*(const Addr *)address, pointer);
    }
}

static void scan_frame(Addr instruction, Addr stack_pointer, Addr top, size_t below)
{
    EnginePointer pointer = {instruction, 0, top - stack_pointer, .kind = POINTER_IN_FRAME};
    if (top < stack_pointer || !has_lines(instruction))
        return;
    Addr end = MIN(top, stack_pointer + SCANNED_SIZE);
    scan(stack_pointer - below, end, stack_pointer, pointer);
    scan(MAX(end, top - SCANNED_SIZE), top, stack_pointer, pointer);
}

void pointers_sample_thread(GuestState *guest, Addr instruction)
{
    if (profile_kind != PROFILE_OF_CODE || table_is_full(&seen))
        return;
    for (size_t i = 0, count = has_lines(instruction) ? COUNT_OF(guest_dwarf_registers) : 0;
         i < count; i++)
        look_at(*guest_register(guest, guest_dwarf_registers[i]),
                (EnginePointer){instruction, (int64_t)i, .kind = POINTER_IN_REGISTER});
    Addr stack_pointer = *guest_register(guest, GUEST_SP);
    for (const CallFrame *frame = call_top; frame > call_frames && call_top - frame < MOST_FRAMES;
         frame--) {
        Addr top = frame->stack_pointer + GUEST_CALL_PUSHES;
        scan_frame(instruction, stack_pointer, top, frame == call_top ? RED_ZONE : 0);
        instruction = frame->return_address - 1;
        stack_pointer = top;
    }
}

void pointers_sample_allocation(GuestState *guest, Addr instruction, uint32_t owner)
{
    static bool follows_new_owner;
    uint32_t count = owner_at(owner)->block_count;
    if (profile_kind != PROFILE_OF_CODE)
        return;
    if (count == 1) {
        Addr calls[MOST_WRAPPERS] = {instruction - 1};
        size_t depth = 1;
        bool has_any_lines = has_lines(calls[0]);
        for (const CallFrame *frame = call_top; frame > call_frames && depth < MOST_WRAPPERS;
             frame--)
            has_any_lines |= has_lines(calls[depth++] = frame->return_address - 1);
        for (size_t i = 0; has_any_lines && i < depth; i++)
            send((EnginePointer){calls[i], .kind = POINTER_RETURNED, owner});
    }
    bool is_due = (count & (count - 1)) == 0 && __builtin_ctz(count | 1U << 31) % 4 == 0;
    if (has_seen_lines && (is_due || follows_new_owner))
        pointers_sample_thread(guest, instruction);
    follows_new_owner = count == 1;
}

void pointers_sample_data(Extent block, Addr address)
{
    const Owner *owner = owner_at(block.owner);
    if (has_seen_lines && owner->key.kind == OWNER_HEAP && owner->miss_count > 1)
        scan(MAX(block.start, address - SCANNED_SIZE / 2), address + SCANNED_SIZE / 2, block.start,
             (EnginePointer){block.owner, .kind = POINTER_IN_DATA});
}

static void scan_variable(Addr start, const EngineVariable *variable)
{
    scan(start, start + MIN(variable->size, SCANNED_SIZE), start,
         (EnginePointer){owners_of_variable(variable->number), .kind = POINTER_IN_DATA});
}

void pointers_sample_variables(size_t count)
{
    if (has_seen_lines)
        variables_visit(count, scan_variable);
}
