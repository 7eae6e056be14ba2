/*
 * What the engine, inside valgrind, tells benchcli, and the files that benchcli keeps for it.
 *
 * Every process writes messages to valgrind's log, between valgrind's own lines of text. A message
 * is an EngineHeader, whose first byte no text has, and a body. It is written in one piece, so the
 * messages of several processes never mix.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ENGINE_NAME "benchcli-engine"

/* In cachegrind's order. An event's misses or mispredictions follow it. */
typedef enum {
    EVENT_IR,
    EVENT_I1MR,
    EVENT_ILMR,
    EVENT_DR,
    EVENT_D1MR,
    EVENT_DLMR,
    EVENT_DW,
    EVENT_D1MW,
    EVENT_DLMW,
    EVENT_BC,
    EVENT_BCM,
    EVENT_BI,
    EVENT_BIM,
    ENGINE_EVENT_COUNT
} EngineEvent;

#define ENGINE_EVENT_NAMES                                                                         \
    "Ir", "I1mr", "ILmr", "Dr", "D1mr", "DLmr", "Dw", "D1mw", "DLmw", "Bc", "Bcm", "Bi", "Bim"

typedef struct {
    uint64_t events[ENGINE_EVENT_COUNT];
} EngineCosts;

/* Each comment starts with the message's body. */
typedef enum {
    ENGINE_START,          /* EngineStart: a program starts, at first or after an exec */
    ENGINE_FORKING,        /* EngineFork: sent before the child exists, so that none goes unseen */
    ENGINE_FORK_FAILED,    /* EngineFork */
    ENGINE_FORKED,         /* EngineFork: sent by the child, whose counts start at 0 */
    ENGINE_EXEC,           /* EngineReading: the program ends here, unless the exec fails */
    ENGINE_EXEC_FAILED,    /* nothing */
    ENGINE_EXIT,           /* EngineReading */
    ENGINE_THREAD_READING, /* EngineReading: before an exec or exit, for a thread that marks */
    ENGINE_THREAD_END,     /* EngineReading: the last one of a thread that marks */
    ENGINE_STAGE,          /* EngineReading and a name: PHP has moved on */
    ENGINE_PHASE_MARK,     /* EngineReading and the mark */
    ENGINE_OTHER_MARK,     /* the uint64_t number of the thread, and the mark */
    ENGINE_MAPPING,        /* EngineMapping and a path: it holds the code of the next costs */
    ENGINE_COSTS,          /* EngineAddressCost, any number: to be added to those sent before */
    ENGINE_TRANSLATIONS,   /* a piece of a stream of Translations */
    ENGINE_OVERHEAD,       /* EngineCosts: an interpreter's work that is not its script's */
    ENGINE_THREADS,        /* EngineThreads: before an exec or exit, if it started threads */
    ENGINE_DREW_RANDOM,    /* nothing: it has taken more random bytes than libc's start-up does */
    ENGINE_MAY_CREATE,     /* a question with no text: may it make a file with a random name? */
    ENGINE_BYTECODE,       /* a question: see below */
    ENGINE_SAVED_PATH, /* a descriptor, as text, of a file that now holds a fixed path; a question
                        */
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
    uint64_t translations_key;
    uint16_t is_php, is_go;
    uint32_t has_no_symbols; /* so calls of getenv go unseen */
} EngineStart;

typedef struct {
    int64_t parent;
    int64_t fork_id;
    uint64_t thread;
    uint64_t translations_key;
} EngineFork;

/* The counts since the program started, or since the fork. */
typedef struct {
    uint64_t thread;    /* a number that no other thread of the program has had */
    uint64_t goroutine; /* that makes the mark, or 0 outside Go */
    EngineCosts of_process, of_thread;
} EngineReading;

typedef struct {
    uint64_t started;
    uint64_t sleeps; /* also yields and timeouts, once there was a second thread */
} EngineThreads;

/*
 * A process that asks a question waits for the answer on a FIFO in the scratch folder, named by
 * this and its id.
 *
 * ENGINE_BYTECODE has four lines: the real paths of a Python interpreter and of a source file, the
 * path by which Python knows that file, and the name of the compiled file that it wants. The answer
 * is the path of a file to open in its place, or empty.
 */
#define ENGINE_ANSWER_FILE "answer."

/* The file in the scratch folder that holds the key of the run's random bytes. */
#define ENGINE_KEY_FILE "key"
enum { ENGINE_KEY_SIZE = 32 };

/*
 * Where the program sees the work tree and the home folder. The folders above the tree stand for
 * its real parents, so that a path with ".." works even if the program shortens it by itself.
 */
#define ENGINE_PATH_START "/_benchcli"
#define ENGINE_TREE_PATH ENGINE_PATH_START "/_5/_4/_3/_2/_1/_tree"
#define ENGINE_HOME_PATH ENGINE_PATH_START "_home"

/* The options that give their real paths. */
#define ENGINE_TREE_OPTION "--engine-tree="
#define ENGINE_HOME_OPTION "--engine-home="

/* The path is empty for code that no file holds. */
typedef struct {
    uint64_t start, offset;
    uint64_t inode;
} EngineMapping;

enum { ENGINE_EVENT_BITS = 4 }; /* the low ones */

typedef struct {
    uint64_t address; /* of an instruction */
    uint64_t count_and_event;
} EngineAddressCost;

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
