/* The tables of `benchcli diff`: what changed between two profiles, by function. */
#pragma once

#include "analysis/profile/match_functions.h"
#include "model/table/report.h"

typedef struct {
    const FunctionPair *function;
    int64_t before, after;
} FunctionChange;

/* One event's change. */
typedef struct {
    const char *event;
    int64_t before, after; /* the totals */
    GArray *functions;     /* of FunctionChange: all that changed, largest change first */
} EventChange;

/* Fails unless both profiles have the event. `error` may be NULL. */
EventChange *event_change_new(const Pairing *pairing, const char *event, GError **error);
void event_change_free(EventChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventChange, event_change_free)

/*
 * An array of EventChange. With no `events`, the headline counts, or else the events that both
 * profiles have.
 */
GPtrArray *event_changes_choose(const Pairing *pairing, char *const *events, GError **error);

/* Puts the largest relative change first. */
void event_changes_sort(GPtrArray *changes);

/* Says how the two were made differently. */
void diff_note_setups(const Pairing *pairing, Report *report);

bool diff_report(const Pairing *pairing, char *const *events, size_t limit, Report *report,
                 GError **error);
