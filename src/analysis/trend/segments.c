#include "analysis/trend/segments.h"

#include <math.h>

/* In standard deviations of one night. */
#define SPIKE 4.5        /* a night this far from both neighbours is an outlier */
#define SHARP 12.0       /* a jump this large is an edge with no need of a second night */
#define UNDENIABLE 100.0 /* and one this large stands even if the next night takes it back */

/* In standard errors: of the difference between two sides, and of what a slope leaves of it. */
#define EDGE_ERRORS 6.0
#define EDGE_OVER_SLOPE_ERRORS 4.5

struct Levels {
    const Point *points;
    size_t count;
    double *noise;
    size_t *sources; /* the point whose value stands in for each: itself, unless it is an outlier */
    bool *has_edge;
};

typedef struct {
    size_t start, end;
} Span;

static double value_at(const Levels *levels, size_t point)
{
    return (double)levels->points[levels->sources[point]].value;
}

static double length_of(Span span)
{
    return (double)(span.end - span.start);
}

/* The change between two points, in standard deviations. */
static double jump(const Levels *levels, size_t from, size_t to)
{
    double before = value_at(levels, from);
    double after = value_at(levels, to);
    double size = fmax(1, fmin(fabs(before), fabs(after)));
    return (after - before) / (size * fmax(levels->noise[from], levels->noise[to]));
}

/* At either end of the series, an outlier cannot yet be told from a step, and so has to wait. */
static size_t stand_in(const Levels *levels, size_t point)
{
    bool has_left = point > 0 && !levels->points[point].has_new_setup;
    bool has_right = point + 1 < levels->count && !levels->points[point + 1].has_new_setup;
    if (levels->noise[point] == 0 || (!has_left && !has_right))
        return point;
    size_t left = has_left ? point - 1 : point + 1;
    size_t right = has_right ? point + 1 : point - 1;
    double over_left = jump(levels, left, point);
    double over_right = jump(levels, right, point);
    double height = fmin(fabs(over_left), fabs(over_right));
    if (over_left * over_right < 0 || height < SPIKE ||
        height > (left == right ? SHARP : UNDENIABLE))
        return point;
    return levels->sources[fabs(over_left) < fabs(over_right) ? left : right];
}

static Span span_before(const Levels *levels, size_t end, size_t most)
{
    size_t start = end - 1;
    while (end - start < most && !levels->has_edge[start])
        start--;
    return (Span){start, end};
}

static Span span_after(const Levels *levels, size_t start, size_t most)
{
    size_t end = start + 1;
    while (end - start < most && !levels->has_edge[end])
        end++;
    return (Span){start, end};
}

static double mean_of(const Levels *levels, Span span)
{
    double sum = 0;
    for (size_t i = span.start; i < span.end; i++)
        sum += value_at(levels, i);
    return sum / length_of(span);
}

/* By how many standard errors the two sides of a point differ. */
static double edge_strength(const Levels *levels, size_t point)
{
    if (levels->has_edge[point])
        return 0;
    Span left = span_before(levels, point, LEVEL_SPAN);
    Span right = span_after(levels, point, LEVEL_SPAN);
    if (length_of(left) < 2 || length_of(right) < 2)
        return 0;
    double before = mean_of(levels, left);
    double after = mean_of(levels, right);
    double deviation = levels->noise[point] * fmax(1, (fabs(before) + fabs(after)) / 2);
    return (after - before) / (deviation * sqrt(1 / length_of(left) + 1 / length_of(right)));
}

/* Creep also makes two sides differ. This fits one slope to both, and asks for a step on top. */
static bool is_more_than_slope(const Levels *levels, size_t point, double strength)
{
    Span sides[] = {span_before(levels, point, LEVEL_SPAN), span_after(levels, point, LEVEL_SPAN)};
    double products = 0;
    double squares = 0;
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (size_t i = sides[side].start; i < sides[side].end; i++) {
            double offset = (double)(i - sides[side].start) - (length_of(sides[side]) - 1) / 2;
            products += offset * value_at(levels, i);
            squares += offset * offset;
        }
    }
    double distance = (length_of(sides[0]) + length_of(sides[1])) / 2;
    double difference = mean_of(levels, sides[1]) - mean_of(levels, sides[0]);
    double share_left = 1 - products / squares * distance / difference;
    double variance = 1 / length_of(sides[0]) + 1 / length_of(sides[1]);
    return fabs(strength) * share_left *
               sqrt(variance / (variance + distance * distance / squares)) >
           EDGE_OVER_SLOPE_ERRORS;
}

static size_t strongest_from(const Levels *levels, size_t first)
{
    size_t best = first;
    double most = 0;
    for (size_t i = first; i < span_after(levels, first, LEVEL_SPAN).end; i++) {
        /* The noise may change along the way, and must not sway the choice. */
        double strength = fabs(edge_strength(levels, i)) * levels->noise[i];
        if (strength > most) {
            best = i;
            most = strength;
        }
    }
    return best;
}

static void find_blurred_edges(Levels *levels)
{
    for (size_t i = 1; i < levels->count; i++) {
        double strength = edge_strength(levels, i);
        if (fabs(strength) < EDGE_ERRORS || !is_more_than_slope(levels, i, strength))
            continue;
        levels->has_edge[strongest_from(levels, i)] = true;
        /* The new edge may have hidden a smaller one before it. */
        i -= MIN(i, LEVEL_SPAN);
    }
}

Levels *levels_new(const Point *points, size_t count, double run_range)
{
    Levels *levels = g_new(Levels, 1);
    *levels = (Levels){points, count, noise_estimate(points, count, run_range),
                       g_new(size_t, count), g_new(bool, count + 1)};
    for (size_t i = 0; i < count; i++)
        levels->sources[i] = i;
    for (size_t i = 0; i < count; i++)
        levels->sources[i] = stand_in(levels, i);
    for (size_t i = 0; i <= count; i++)
        levels->has_edge[i] = i == 0 || i == count || points[i].has_new_setup ||
                              levels->noise[i] == 0 || fabs(jump(levels, i - 1, i)) > SHARP;
    find_blurred_edges(levels);
    return levels;
}

void levels_free(Levels *levels)
{
    if (!levels)
        return;
    g_free(levels->noise);
    g_free(levels->sources);
    g_free(levels->has_edge);
    g_free(levels);
}

bool levels_has_edge(const Levels *levels, size_t point)
{
    return levels->has_edge[point];
}

static Level level_of(const Levels *levels, Span span)
{
    double mean = mean_of(levels, span);
    /* A double would lose the last digits of a count above 2^53. */
    bool is_single = span.end - span.start == 1 || fabs(mean) >= 0x1p62;
    return (Level){is_single ? levels->points[levels->sources[span.start]].value : llround(mean),
                   levels->noise[span.start] * fmax(1, fabs(mean)) / sqrt(length_of(span))};
}

Level levels_before(const Levels *levels, size_t point)
{
    return level_of(levels, span_before(levels, point, LEVEL_SPAN));
}

Level levels_after(const Levels *levels, size_t point)
{
    return level_of(levels, span_after(levels, point, LEVEL_SPAN));
}

Level levels_around(const Levels *levels, size_t point)
{
    enum { HALF = LEVEL_SPAN / 2 + 1 };
    return level_of(levels, (Span){span_before(levels, point + 1, HALF).start,
                                   span_after(levels, point, HALF).end});
}

bool levels_differ(Level first, Level second, double errors)
{
    return fabs((double)second.value - (double)first.value) >=
           errors * hypot(first.error, second.error);
}
