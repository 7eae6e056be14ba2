#include "engine/amd64/compiler/guest_state.h"

#include "engine/amd64/compiler/integers.h"
#include "engine/amd64/compiler/vectors.h"
#include "engine/amd64/plan.h"

/*
 * A load must wait long if its bytes come from several recent stores. So a part of a register is
 * written by changing all of a word, or all of a half of a vector.
 */
enum { WORD_COUNT = 16, HALF_COUNT = 32, HALF_SIZE = 16, FIRST_VECTOR = GUEST_OFFSET(guest_YMM0) };

/* What the block has written, where that is known. */
static struct Written {
    Value words[WORD_COUNT], halves[HALF_COUNT], flags[FLAGS_WORDS];
} written;

void guest_state_start(void)
{
    zero_bytes(&written, sizeof written);
}

/* The place in `parts` for this offset, or NULL. */
static Value *find_part(Value *parts, size_t count, size_t size, int from_first)
{
    return (size_t)from_first < count * size ? &parts[(size_t)from_first / size] : NULL;
}

static Value *find_word(int offset)
{
    return find_part(written.words, WORD_COUNT, sizeof(Addr), offset - GUEST_FIRST_GENERAL);
}

static Value *find_half(int offset)
{
    return find_part(written.halves, HALF_COUNT, HALF_SIZE, offset - FIRST_VECTOR);
}

static Value *find_flags(int offset)
{
    return find_part(written.flags, FLAGS_WORDS, sizeof(Addr), offset - FLAGS_OFFSET);
}

Value guest_state_get(int offset, uint8_t size, bool is_vector)
{
    const Value *word = find_word(offset);
    const Value *half = find_half(offset);
    const Value *flags = find_flags(offset);
    if (flags && (*flags || size != sizeof(Addr)))
        return size == sizeof(Addr) ? *flags : nodes_fail();
    if (word && *word && size == sizeof(Addr) && !is_vector)
        return *word;
    if (half && half[0] && size == HALF_SIZE)
        return half[0];
    if (half && size > HALF_SIZE && (half[0] || half[1]))
        return vectors_join(guest_state_get(offset + HALF_SIZE, HALF_SIZE, true),
                            guest_state_get(offset, HALF_SIZE, true));
    return nodes_add((Node){NODE_GET, .size = size, .width = (uint8_t)(is_vector ? 0 : 8 * size),
                            .is_vector = is_vector, .constant = (uint64_t)offset});
}

void guest_state_put(int offset, Value value, uint8_t size)
{
    Value *word = find_word(offset);
    Value *half = find_half(offset);
    Value *flags = find_flags(offset);
    if (flags) {
        *flags = size == sizeof(Addr) ? value : nodes_fail();
        return;
    }
    if (word && size < sizeof(Addr) && offset % (int)sizeof(Addr) == 0) {
        value =
            integers_replace_low_bytes(guest_state_get(offset, sizeof(Addr), false), value, size);
        size = sizeof(Addr);
    }
    if (half && (size == 4 || size == 8)) {
        int within = (offset - FIRST_VECTOR) % HALF_SIZE;
        offset -= within;
        value = vectors_replace_lane(guest_state_get(offset, HALF_SIZE, true), value, size,
                                     (size_t)within / size);
        size = HALF_SIZE;
    }
    if (word)
        *word = size == sizeof(Addr) ? value : NO_VALUE;
    if (half)
        half[0] = size == HALF_SIZE ? value : NO_VALUE;
    if (half && size > HALF_SIZE)
        half[1] = NO_VALUE;
    nodes_add(
        (Node){NODE_PUT, .size = size, .inputs = {NO_VALUE, value}, .constant = (uint64_t)offset});
}

void guest_state_add_flags(Node *exit)
{
    for (size_t i = 0; i < FLAGS_WORDS; i++) {
        const Node *node = &nodes.at[written.flags[i]];
        bool is_widened =
            node->kind == NODE_UNARY && node->operation == x86_zero_extension(node->size);
        exit->inputs[EXIT_FLAGS + i] = is_widened ? node->inputs[0] : written.flags[i];
        exit->flags_sizes[i] = is_widened ? node->size : sizeof(Addr);
    }
}
