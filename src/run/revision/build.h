/* Runs the commands that make a revision ready, each once however many targets have it. */
#pragma once

#include "run/plan/targets.h"
#include "run/process/interrupt.h"

typedef struct {
    Interrupt *interrupt;
    void (*show_output)(Slice bytes, void *context);
    void *context;
} BuildWatch;

/*
 * Gives each target whose build fails a `problem`, and adds the build's last lines to `messages`.
 * False after an error or an interrupt.
 */
bool build_targets(GPtrArray *targets, const BuildWatch *watch, GPtrArray *messages,
                   GError **error);

/* A hash of the targets' builds. "" if none has one. */
char *build_recipe(const GPtrArray *targets);

/* The suite's folder, or else the working folder. The benchmark's own may not exist before the
 * build. */
const char *build_folder(const Target *target);

/* True if each build that they have is trusted to go on from that of another revision. */
bool build_may_go_on(const GPtrArray *targets);
