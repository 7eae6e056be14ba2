/*
 * The engine's own compiler makes shorter code than valgrind's, and makes it sooner. It first turns
 * a block's intermediate code into a list of nodes, most of which are one machine instruction.
 */
#pragma once

#include "engine/amd64/x86.h"

/* The number of the node that makes it. Above the bytes of its type, its register may hold
 * anything. */
typedef uint16_t Value;
enum { NO_VALUE = 0, NODE_LIMIT = 1 << 13 };

/* Each comment gives the inputs. Kinds from NODE_LOAD on are kept even if nothing uses them. */
typedef enum {
    NODE_CONSTANT,
    NODE_GET,        /* none; `constant` is the offset in the guest's state */
    NODE_COMPARISON, /* left, right; a node with a condition has a copy of it, so it has no code */
    NODE_SUM,        /* base, index, of which one may be missing; with `scale` and `constant` */
    NODE_ARITHMETIC, /* left, right */
    NODE_SHIFT,      /* value, count */
    NODE_UNARY,      /* value, of `size` bytes */
    NODE_TRUTH,      /* a comparison's two */
    NODE_CHOICE,     /* a comparison's two, the value if it holds, and the value if not */
    NODE_HIGH_PRODUCT, /* left, right */
    NODE_CALL,         /* the arguments; `constant` is the function */
    NODE_VECTOR,       /* as its VectorForm says */
    NODE_LOAD,         /* base, with `constant` added; it may be missing */
    NODE_QUOTIENT,     /* the low half, the high half, the divisor */
    NODE_REMAINDER,    /* none; it follows its quotient at once */
    NODE_PUT,          /* none, data; `constant` is the offset */
    NODE_STORE,        /* base as for a load, data */
    NODE_CHECK,        /* base, which may be missing; `constant` is the index in the plan */
    NODE_EXIT /* a comparison's two or none, the target, the flags; `constant` is the jump's kind */
} NodeKind;

/* Valgrind keeps the flags as an operation and three operands. */
enum { FLAGS_WORDS = 4, EXIT_TARGET = 2, EXIT_FLAGS = 3, INPUT_LIMIT = EXIT_FLAGS + FLAGS_WORDS };

/* Which inputs an instruction of AVX has, and where its result goes. */
typedef enum {
    VECTOR_PLAIN,       /* the third register or none, and M; with neither, both are the result */
    VECTOR_INTO_M,      /* none, R */
    VECTOR_INTO_THIRD,  /* none, M */
    VECTOR_INTO_FLAGS,  /* R, M; the result has the flags as valgrind keeps them */
    VECTOR_ACCUMULATING /* the third register, M, and what R starts as */
} VectorForm;

/* This input of any form is the rounding mode, if the instruction has one. */
enum { VECTOR_ROUNDING = 3 };

typedef struct {
    NodeKind kind : 8;
    Condition condition : 8;
    VectorForm form : 8;
    uint8_t size;  /* of the operands, or of a vector result, in bytes */
    uint8_t width; /* the register's bits from this one on are known to be 0 */
    uint8_t scale;
    bool is_vector, has_byte; /* the second says that `constant` follows an instruction of AVX */
    uint32_t operation;
    Value inputs[INPUT_LIMIT];
    Value last_use;
    uint8_t flags_sizes[FLAGS_WORDS]; /* of an exit: from which each is widened with zeros */
    uint64_t constant;
} Node;

typedef struct {
    Value count;
    bool has_failed; /* the block has something that is left to valgrind's compiler */
    Node at[NODE_LIMIT];
} Nodes;

extern Nodes nodes;

void nodes_start(void);

/* Sets has_failed, and gives a value to go on with. */
Value nodes_fail(void);

/* A `width` of 0 stands for all 64 bits. A call would wait to copy the node, field by field. */
INLINE Value nodes_add(Node node)
{
    if (nodes.count == NODE_LIMIT)
        return nodes_fail();
    node.width = node.width != 0 ? node.width : 64;
    nodes.at[nodes.count] = node;
    return nodes.count++;
}

/* Sets each last_use. It stays NO_VALUE for a value that is not needed. */
void nodes_find_last_uses(void);

static inline bool node_has_effect(const Node *node)
{
    return node->kind >= NODE_LOAD;
}

static inline Value nodes_constant(uint64_t constant)
{
    return nodes_add((Node){NODE_CONSTANT, .size = 8,
                            .width = (uint8_t)(64 - __builtin_clzll(constant | 1)),
                            .constant = constant});
}

static inline bool value_is_constant(Value value)
{
    return nodes.at[value].kind == NODE_CONSTANT;
}
