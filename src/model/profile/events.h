/* The events that a profile counts, and weighted sums of them. */
#pragma once

#include "model/metric.h"

enum { EVENT_LIMIT = 64 };

typedef struct {
    size_t count;
    const char *names[EVENT_LIMIT]; /* borrowed */
} Events;

typedef struct {
    size_t count;
    struct {
        size_t event;
        int64_t weight;
    } terms[EVENT_LIMIT];
} Formula;

/* Knows that old valgrinds wrote I2mr for ILmr. Returns events->count if there is no such event. */
size_t events_find(const Events *events, Slice name);

/* The names with spaces between them. */
char *events_join(const Events *events);

/* Every metric that the events allow, from one value for each event. */
Counts events_to_counts(const Events *events, const int64_t *values);

/* Fills in each derived metric whose events the counts hold. */
void counts_derive(Counts *counts);

/* Reads "Ir + 10 Bcm" or "Ir + 10 * Bcm". Fails if it names an event that is not there. */
bool formula_parse(const char *text, const Events *events, Formula *formula);

/* For many calls of events_to_counts with the same events. */
typedef struct {
    Formula of_metric[METRIC_COUNT]; /* with no terms where the events do not allow the metric */
} MetricFormulas;

void metric_formulas_init(MetricFormulas *formulas, const Events *events);
Counts metric_formulas_apply(const MetricFormulas *formulas, const int64_t *values);

/* NO_NUMBER on overflow. */
int64_t formula_apply(const Formula *formula, const int64_t *values);
