/*
 * What the engine, inside valgrind, tells benchcli, and the files that benchcli keeps for it.
 *
 * Every process writes messages to valgrind's log, between valgrind's own lines of text. A message
 * is an EngineHeader, whose first byte no text has, and a body. It is written in one piece, so the
 * messages of several processes never mix.
 */
#pragma once

#include "engine/events.h"

#define ENGINE_NAME "benchcli-engine"

/* Each comment starts with the message's body. */
typedef enum {
    ENGINE_START,           /* EngineStart and its first stage, if it has any: a program starts */
    ENGINE_FORKING,         /* EngineFork: sent before the child exists, so that none goes unseen */
    ENGINE_FORK_FAILED,     /* EngineFork */
    ENGINE_FORKED,          /* EngineFork: sent by the child, whose counts start at 0 */
    ENGINE_EXEC,            /* EngineReading: the program ends here, unless the exec fails */
    ENGINE_EXEC_FAILED,     /* nothing */
    ENGINE_EXIT,            /* EngineReading */
    ENGINE_THREAD_READING,  /* EngineReading: before an exec or exit, for a thread that marks */
    ENGINE_THREAD_END,      /* EngineReading: the last one of a thread that marks */
    ENGINE_STAGE,           /* EngineReading and a name: an interpreter has moved on */
    ENGINE_PHASE_MARK,      /* EngineReading and the mark */
    ENGINE_OTHER_MARK,      /* the uint64_t number of the thread, and the mark */
    ENGINE_MAPPING,         /* EngineMapping and a path: it holds the next addresses */
    ENGINE_CONTEXTS,        /* any number of EngineContext */
    ENGINE_STRETCHES,       /* any number of EngineInstruction */
    ENGINE_RUNS,            /* any number of EngineRuns */
    ENGINE_MISSES,          /* any number of EngineMisses */
    ENGINE_CONTEXT_COSTS,   /* any number of EngineContextCosts */
    ENGINE_CHARGES,         /* any number of EngineCharge */
    ENGINE_SCRIPT_FUNCTION, /* its uint64_t number; its language, name and file, between zeros */
    ENGINE_STACK_IS_LOST,   /* a language: its interpreter's memory is not as expected */
    ENGINE_FUNCTIONS,       /* nothing; a question about the last mapping */
    ENGINE_FOLLOWS,         /* the language whose functions the program's profile has */
    ENGINE_TRANSLATIONS_KEY, /* the uint64_t key of the program's translations */
    ENGINE_TRANSLATIONS,     /* a piece of a stream of Translations */
    ENGINE_OVERHEAD,         /* EngineCosts: an interpreter's work that is not its script's */
    ENGINE_THREADS,          /* EngineThreads: before an exec or exit, if it started threads */
    ENGINE_TOOK_RANDOM,      /* nothing: it has taken random bytes that differ from run to run */
    ENGINE_CONNECTED,        /* nothing: it has connected a socket, so it may talk to a server */
    ENGINE_LONG_DOUBLE,      /* nothing: it computes with 80 bits, of which valgrind keeps 64 */
    ENGINE_BYTECODE,         /* a question: see below */
    ENGINE_PYTHON_COMPILES,  /* the name of a source file that had to be left to Python */
    ENGINE_TIMER_RESET,      /* EngineReading: what was counted so far is to be dropped */
    ENGINE_CALIBRATES,      /* nothing: a framework chooses its number of iterations by the clock */
    ENGINE_CLOCK_USE,       /* EngineClockUse: before an exec or exit, unless it is all 0 */
    ENGINE_CANNOT_FOLLOW,   /* a language, a zero, and why its interpreter cannot be followed */
    ENGINE_EVENTS,          /* event_descriptions: follows each ENGINE_START */
    ENGINE_USED_PATH,       /* a path that the program has used, in a run with a checkout */
    ENGINE_REDIRECTED,      /* nothing: a path has led into the work tree */
    ENGINE_OWNERS,          /* any number of EngineOwner */
    ENGINE_OWNER_COSTS,     /* any number of EngineOwnerCosts */
    ENGINE_DATA_USES,       /* any number of EngineDataUse */
    ENGINE_POINTERS,        /* any number of EnginePointer */
    ENGINE_VARIABLES,       /* nothing; a question about the last mapping */
    ENGINE_PHP_START_FILES, /* the uint64_t hash of the files that PHP has read to start */
    ENGINE_MESSAGE_COUNT
} EngineMessage;

typedef struct {
    uint8_t zero;
    uint8_t message;
    uint16_t size; /* of the body */
    int32_t pid;
} EngineHeader;

/* A pipe keeps a write of up to 4,096 bytes together. */
enum { ENGINE_BODY_LIMIT = 4096 - sizeof(EngineHeader) };

typedef struct {
    uint64_t has_no_symbols; /* so calls of getenv go unseen */
} EngineStart;

typedef struct {
    int64_t parent;
    int64_t fork_id;
    uint64_t thread;
    uint64_t translations_key;
} EngineFork;

/* The counts since the program started, or since the fork. A maximum is since the last reading. */
typedef struct {
    uint64_t thread;    /* a number that no other thread of the program has had */
    uint64_t goroutine; /* that makes the mark, or 0 outside Go */
    EngineCosts of_process, of_thread;
} EngineReading;

typedef struct {
    uint64_t started;
    uint64_t sleeps; /* also yields and timeouts, once there was a second thread */
} EngineThreads;

typedef struct {
    uint64_t readings;
    uint64_t works_between_readings; /* for a good share of the program */
    uint64_t has_effects;            /* beyond its output, so that a second run might do harm */
} EngineClockUse;

/*
 * A process that asks a question waits for the answer on a FIFO in the scratch folder, named by
 * this and its id.
 *
 * ENGINE_BYTECODE has four lines: the real paths of a Python interpreter and of a source file, the
 * path by which Python knows that file, and the name of the compiled file that it wants. The answer
 * is the path of a file to open in its place, or empty.
 *
 * The answer to ENGINE_FUNCTIONS is a path too, or empty. That file has each EngineFunction, in the
 * order of their offsets. That to ENGINE_VARIABLES has an EngineVariable for the whole file, and
 * then one for each variable, in the order of their places.
 */
#define ENGINE_ANSWER_FILE "answer."

/* With --engine-requests=yes, each of PHP's requests is a stage with this name and its number. */
#define ENGINE_REQUEST_PHASE "request "

/* sleep_us then has the time for which a whole process really waited, or a thread for a lock. */
#define ENGINE_WAITING_OPTION "--engine-waiting"
#define ENGINE_LOCKS_OPTION "--engine-locks"

/* A pattern for functions that must not be folded. Each has a bit, in their order. */
#define ENGINE_FUNCTION_OPTION "--engine-function="
enum { ENGINE_FUNCTION_LIMIT = 32 };

/* The parts of a Redirection; see paths/redirection.h. The last may be repeated. */
#define ENGINE_WORK_TREE_OPTION "--engine-work-tree="
#define ENGINE_CHECKOUT_OPTION "--engine-checkout="
#define ENGINE_SHARED_OPTION "--engine-shared="

/* The path is empty for code that no file holds. */
typedef struct {
    uint64_t start, offset;
    uint64_t inode;
} EngineMapping;

/*
 * A profile has costs by context. A context is a path in the tree of calls: a call or jump, the
 * function that it reached, a call from there, and so on. Contexts, stretches and a script's
 * functions have numbers, and a process defines each before it uses it. Each comment gives a
 * context's value.
 */
typedef enum {
    CONTEXT_ROOT,            /* valgrind's id of the thread, or 0 for all */
    CONTEXT_CALL,            /* the address of the instruction, or 0 for any */
    CONTEXT_JUMP,            /* the same, for a tail call */
    CONTEXT_FUNCTION,        /* its address */
    CONTEXT_FOLDED,          /* 0: all that is deeper, past a limit */
    CONTEXT_SCRIPT_LINE,     /* the line, or 0 for any */
    CONTEXT_SCRIPT_FUNCTION, /* its number */
    CONTEXT_KIND_COUNT
} ContextKind;

enum { CONTEXT_LIMIT = 1 << 21, STRETCH_LIMIT = 1 << 20 };

typedef struct {
    uint64_t value;
    uint32_t number, parent;
    uint64_t kind;
} EngineContext;

/* The events of one instruction in each run of a stretch. The last has the stretch's branch. */
typedef struct {
    uint64_t address;
    uint32_t stretch;
    uint16_t accesses[ACCESS_KIND_COUNT];
    uint16_t ticks;
    uint8_t allocations;
    uint8_t branch;   /* a BranchKind */
    uint8_t is_first; /* of the stretch */
    uint8_t is_entry; /* the stretch is empty, and runs once for each call of this function */
} EngineInstruction;

typedef struct {
    uint32_t context, thread;
} EngineOrigin;

typedef struct {
    EngineOrigin origin;
    uint64_t stretch, runs, mispredictions;
    uint64_t ticks; /* of those */
} EngineRuns;

typedef struct {
    EngineOrigin origin;
    uint64_t address;
    uint64_t kind; /* an AccessKind */
    uint64_t first_level, last_level, ticks;
} EngineMisses;

/*
 * An event that no stretch or miss has. The peak's are the bytes that each place held at the peak,
 * and all of them come again before each exec or exit.
 */
typedef struct {
    EngineOrigin origin;
    uint64_t address; /* of the instruction, or 0 in a script */
    uint64_t event, amount;
} EngineCharge;

/* Where instructions are not told apart: in a script, and in a function that has no lines. */
typedef struct {
    EngineOrigin origin;
    uint64_t address; /* of that function, or 0 */
    uint64_t calls;
    EngineCosts costs;
} EngineContextCosts;

typedef struct {
    uint32_t offset; /* in the file */
    uint32_t
        size_without_lines; /* 0 if it has source lines; otherwise its instructions are all alike */
    uint32_t patterns;      /* that it matches */
} EngineFunction;

/* With --engine-data, each byte of data has an owner. A process defines each before it uses it. */
typedef enum {
    OWNER_HEAP,      /* the blocks that a context has allocated */
    OWNER_FRAME,     /* the part of the stack of the context's function */
    OWNER_VARIABLE,  /* or the rest of a file */
    OWNER_STACK,     /* where the frame is not known */
    OWNER_ALLOCATOR, /* what lies between blocks */
    OWNER_OTHER,
    OWNER_KIND_COUNT
} OwnerKind;

enum { OWNER_BITS = 21, OWNER_LIMIT = 1 << OWNER_BITS };

typedef struct {
    uint32_t number, kind;
    uint32_t context, variable;
    uint64_t first_size; /* of a block */
} EngineOwner;

typedef struct {
    EngineOrigin origin;
    uint64_t owner;
    uint64_t least_size, most_size,
        size_step; /* of its blocks so far; the last divides each size */
    uint64_t uses[REUSE_COUNT_COUNT];
} EngineOwnerCosts;

/* Offsets are from the start of a block or variable. */
typedef struct {
    uint64_t least, most;
    uint64_t step; /* it divides the distance between any two, and is 0 if they are equal */
} EngineOffsets;

static inline uint64_t common_divisor(uint64_t first, uint64_t second)
{
    while (first != 0) {
        uint64_t rest = second % first;
        second = first;
        first = rest;
    }
    return second;
}

/* Finds the value that most votes have, if there is one, as Boyer and Moore do. */
typedef struct {
    int32_t value;
    uint32_t lead;
} EngineMajority;

static inline void majority_vote(EngineMajority *majority, EngineMajority votes)
{
    if (majority->value == votes.value)
        majority->lead += votes.lead < UINT32_MAX - majority->lead ? votes.lead : 0;
    else if (majority->lead >= votes.lead)
        majority->lead -= votes.lead;
    else
        *majority = (EngineMajority){votes.value, votes.lead - majority->lead};
}

/* The misses of one instruction in one owner's data. */
typedef struct {
    EngineOrigin origin;
    uint64_t address; /* of the instruction; 0 in a script, and for false sharing */
    uint32_t owner;
    uint32_t is_allocating; /* so it has no offsets */
    EngineOffsets offsets;
    uint32_t counts[DATA_COUNT_COUNT];
    EngineMajority stride;  /* of those that are DATA_STRIDED */
    EngineMajority partner; /* for DATA_PAIRED: the distance to the miss before */
} EngineDataUse;

/* Where a pointer into a block was seen. Its type is then that of the block. */
typedef enum {
    POINTER_IN_REGISTER, /* `place` is DWARF's number for it */
    POINTER_IN_FRAME,    /* `place` is from the stack pointer */
    POINTER_IN_DATA,     /* `place` is an offset in the data of the owner `source` */
    POINTER_RETURNED     /* by the call at `source`; the innermost call comes first */
} PointerKind;

typedef struct {
    uint64_t source; /* the address of the instruction that is running, or else an owner */
    int64_t place;
    uint64_t frame_size; /* from the stack pointer to the frame's address, as DWARF defines that */
    uint32_t kind, target;
    uint64_t target_offset;
} EnginePointer;

typedef struct {
    int64_t
        place; /* from where the file's first byte would be, if all were mapped as its code is */
    uint64_t size;
    uint32_t number; /* benchcli's */
    uint32_t has_type;
} EngineVariable;

/*
 * A file of kept translations is named by its key, in 16 hexadecimal digits. It has this header, an
 * index, and the Translations, in about the order in which a run needs them.
 */
typedef struct {
    uint64_t key; /* a hash of the engine's build, its settings and the program's path */
    uint64_t largest_addition; /* in bytes; it stands for what one run of the program needs */
    uint64_t index_bits;       /* the index has 2 to the power of this many entries */
} TranslationsHeader;

enum { TRANSLATIONS_INDEX_BITS_LIMIT = 21 };

/* An entry stands at translations_index_of its address, or at the next free place. */
typedef struct {
    uint32_t address; /* the low half */
    uint32_t offset;  /* in the file; 0 for a free place */
} TranslationsEntry;

/* The start of one block's translation. Only the engine reads the rest. */
typedef struct {
    uint64_t checksum; /* of all that follows it, and the key */
    uint64_t address;
    uint64_t size; /* with this header; a multiple of 8 */
} Translation;

enum { TRANSLATION_SIZE_LIMIT = 1 << 17 };

static inline size_t translations_index_of(uint64_t address, uint64_t index_bits)
{
    return (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) & ((1U << index_bits) - 1);
}
