/* Samples the stacks of native runs through ptrace, and adds them up to a profile of CPU time. */
#pragma once

#include "model/profile/profile.h"

#include <sys/types.h>

#define SAMPLED_EVENT "cpu_ns"

typedef struct Sampler Sampler;

Sampler *sampler_new(void);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* Starts on a process and its descendants, unless it has started already. */
void sampler_watch(Sampler *sampler, pid_t root);

/* After each run. */
void sampler_stop(Sampler *sampler);

size_t sampler_count(const Sampler *sampler);

/* Its samples so far, scaled to this total. NULL if there are none. It can be had once. */
Profile *sampler_take_profile(Sampler *sampler, int64_t total_ns);
