#include "engine/amd64/compiler/registers.h"

#include "engine/amd64/emit.h"

/* Valgrind leaves room to spill after the guest's state and its two shadows. */
enum { SPILL_START = 3 * sizeof(GuestState), SPILL_END = SPILL_START + LibVEX_N_SPILL_BYTES };

#define BIT(reg) (UINT32_C(1) << (reg))

/* Those that the trampolines keep, as for valgrind's compiler. */
static const uint32_t general = BIT(RBX) | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) | BIT(R10);
static const uint32_t kept_by_calls = BIT(RBX);
static const uint32_t vectors = BIT(XMM0 + 13) - BIT(XMM0 + 3);

typedef struct {
    Register reg : 8;
    uint8_t home_size; /* 0 unless `home` is the offset from RBP of a copy */
    uint16_t home;
} Location;

static Code *const code = &emitted.code;

static Location locations[NODE_LIMIT];
static Value holders[REGISTER_COUNT];
static uint32_t taken, in_use; /* by any value, and by this node */
static Value current;
static size_t spill_end;

static Value in_state[NODE_LIMIT];
static size_t in_state_count;

void registers_start(void)
{
    taken = 0;
    in_state_count = 0;
    spill_end = SPILL_START;
}

static Register lowest(uint32_t set)
{
    return (Register)__builtin_ctz(set);
}

static void release(Register reg)
{
    locations[holders[reg]].reg = NO_REGISTER;
    taken &= ~BIT(reg);
}

static void release_unless_used_after(Value node)
{
    for (uint32_t left = taken; left != 0; left &= left - 1)
        if (nodes.at[holders[lowest(left)]].last_use <= node)
            release(lowest(left));
}

void registers_start_node(Value node)
{
    release_unless_used_after(node - 1);
    locations[current = node] = (Location){NO_REGISTER, 0, 0};
    in_use = 0;
}

static bool needs_spill(Value value)
{
    return locations[value].home_size == 0 && !value_is_constant(value);
}

static void evict(Register reg)
{
    Value value = holders[reg];
    if (needs_spill(value)) {
        uint8_t size = nodes.at[value].is_vector ? nodes.at[value].size : sizeof(Addr);
        locations[value] = (Location){reg, size, (uint16_t)spill_end};
        x86_write(code, reg, x86_in_guest((int)spill_end), size);
        spill_end += MAX(size, sizeof(Addr));
        nodes.has_failed |= spill_end > SPILL_END;
    }
    release(reg);
}

/* One that costs no store comes first, and then the one that is needed longest. */
static Register choose_victim(uint32_t candidates)
{
    Register victim = NO_REGISTER;
    size_t best = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
        Value value = holders[lowest(candidates)];
        size_t score = (size_t)nodes.at[value].last_use + (needs_spill(value) ? 0 : NODE_LIMIT);
        victim = score >= best ? lowest(candidates) : victim;
        best = MAX(best, score);
    }
    tl_assert(victim != NO_REGISTER);
    return victim;
}

static Register assign(Register reg, Value value)
{
    holders[reg] = value;
    taken |= BIT(reg);
    in_use |= BIT(reg);
    return locations[value].reg = reg;
}

static Register find_free(Value value)
{
    uint32_t kind = nodes.at[value].is_vector ? vectors : general;
    if ((kind & ~taken) == 0)
        evict(choose_victim(kind & ~in_use));
    return lowest(kind & ~taken);
}

Operand registers_find(Value value)
{
    return (Operand){locations[value].reg, x86_in_guest(locations[value].home)};
}

void registers_copy_to(Register reg, Value value)
{
    enum { MOVE_VECTOR = 0x28 | MAP_0F };
    Location location = locations[value];
    if (value_is_constant(value))
        x86_load(code, reg, nodes.at[value].constant);
    else if (location.reg == NO_REGISTER)
        x86_read(code, reg, x86_in_guest(location.home), location.home_size);
    else if (reg >= XMM0)
        x86_with_three(code, MOVE_VECTOR, reg, NO_REGISTER, x86_in_register(location.reg));
    else
        x86_move(code, reg, location.reg);
}

Register registers_use(Value value)
{
    if (value == NO_VALUE)
        return NO_REGISTER;
    Register reg = locations[value].reg;
    if (reg == NO_REGISTER)
        registers_copy_to(reg = find_free(value), value);
    return assign(reg, value);
}

Operand registers_use_operand(Value value, size_t size)
{
    Location location = locations[value];
    return location.reg == NO_REGISTER && location.home_size >= size &&
                   nodes.at[value].last_use == current
               ? registers_find(value)
               : x86_in_register(registers_use(value));
}

Register registers_take_result(void)
{
    release_unless_used_after(current);
    /* An input that is needed later is read before the result is written, so it may be evicted. */
    in_use = 0;
    return assign(find_free(current), current);
}

bool registers_can_take(Value input)
{
    return locations[input].reg != NO_REGISTER && nodes.at[input].last_use == current;
}

Register registers_take_copy(Value input)
{
    Register reg = locations[input].reg;
    if (registers_can_take(input)) {
        release(reg);
    } else {
        in_use |= reg != NO_REGISTER ? BIT(reg) : 0;
        registers_copy_to(reg = find_free(current), input);
    }
    return assign(reg, current);
}

void registers_note_in_state(Value value, int offset, uint8_t size)
{
    if (!needs_spill(value))
        return;
    locations[value].home = (uint16_t)offset;
    locations[value].home_size = size;
    in_state[in_state_count++] = value;
}

void registers_rescue(int offset, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < in_state_count; i++) {
        Value value = in_state[i];
        Location *location = &locations[value];
        if (nodes.at[value].last_use <= current)
            continue;
        if (location->home + location->home_size <= offset ||
            location->home >= (size_t)offset + size) {
            in_state[count++] = value;
            continue;
        }
        registers_use(value);
        location->home_size = 0;
    }
    in_state_count = count;
}

void registers_free_for_call(void)
{
    for (uint32_t left = taken & ~kept_by_calls; left != 0; left &= left - 1)
        evict(lowest(left));
}
