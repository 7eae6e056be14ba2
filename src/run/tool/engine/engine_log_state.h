/* What the readers of the engine's messages share. */
#pragma once

#include "base/line_buffer.h"
#include "run/collect/thread_phases.h"
#include "run/data/process_data.h"
#include "run/tool/engine/python_compiler.h"
#include "run/tool/engine/translations.h"
#include "run/tool/process_table.h"
#include "run/tool/tool.h"

typedef struct {
    int64_t pid;
    Counts counted; /* of its program so far */
    ThreadPhases *phases;
    uint64_t exec_thread; /* 0 unless an exec is under way */
    bool is_forked;       /* it still runs its parent's program */
    uint64_t translations_key;
    GByteArray *translations; /* the start of one that is still arriving */
    CodeMapping mapping;      /* of the next addresses */
    ProcessData *data;        /* or NULL */
    ProcessProfile *profile;  /* or NULL */
} EngineProcess;

typedef struct {
    ToolRun run;
    LineBuffer lines;
    GByteArray *partial; /* the start of a message */
    MetricFormulas formulas;
    ProcessTable *processes; /* of EngineProcess, until it has ended */
    int64_t unseen_children; /* that were announced, and have yet to report */
    size_t program_count;
    char *lost_language; /* whose stack could not be followed to the end, or NULL */
    bool may_miss_marks, has_phase_marks;
    RecordedData *data; /* NULL without --data, as is the next */
    OwnSites *own_sites;
    EngineProfile *profile;        /* or NULL */
    NewTranslations *translations; /* or NULL */
    PythonCompiler *compiler;
} EngineLog;

/* A message's body: a struct of the protocol, and what follows it. */
typedef struct {
    union {
        EngineStart start;
        EngineFork fork;
        EngineReading reading;
        EngineMapping mapping;
        EngineCosts costs;
        EngineThreads threads;
        EngineClockUse clock_use;
        uint64_t thread, key;
    };
    Slice rest;
    EngineMessage message;
} EngineBody;

/* For a message from a process that is known. */
typedef void EngineMessageReader(EngineLog *reader, EngineProcess *process, const EngineBody *body);
