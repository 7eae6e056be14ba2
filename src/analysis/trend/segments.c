#include "analysis/trend/segments.h"

#include <math.h>

/* In standard deviations of one point. */
#define OUTLIER_JUMP 4.5   /* a point this far from both neighbours is an outlier */
#define SHARP_JUMP 12.0    /* such a jump starts a segment, with no need of a second point */
#define CERTAIN_JUMP 100.0 /* and this one does even if the next point takes it back */

/* In standard errors: of the difference between two sides, and of what a slope leaves of it. */
#define EDGE_ERRORS 6.0
#define EDGE_OVER_SLOPE_ERRORS 4.5

struct Segments {
    const SeriesPoint *points;
    size_t count;
    double *noise;
    size_t *sources; /* the point whose value stands in for each: itself, unless it is an outlier */
    double *values;  /* of those sources */
    bool *starts_segment;
};

typedef struct {
    size_t start, end;
} Span;

static double value_at(const Segments *segments, size_t point)
{
    return segments->values[point];
}

static double length_of(Span span)
{
    return (double)(span.end - span.start);
}

/* The change between two points, in standard deviations. */
static double jump(const Segments *segments, size_t from, size_t to)
{
    double before = value_at(segments, from);
    double after = value_at(segments, to);
    double size = MIN(fabs(before), fabs(after));
    return (after - before) / (MAX(1, size) * MAX(segments->noise[from], segments->noise[to]));
}

/*
 * At either end of the series, an outlier cannot yet be told from a step, so it is taken for one
 * until more points come.
 */
static size_t find_replacement(const Segments *segments, size_t point)
{
    bool has_left = point > 0 && !segments->points[point].has_new_setup;
    bool has_right = point + 1 < segments->count && !segments->points[point + 1].has_new_setup;
    if (segments->noise[point] == 0 || (!has_left && !has_right))
        return point;
    size_t left = has_left ? point - 1 : point + 1;
    size_t right = has_right ? point + 1 : point - 1;
    double over_left = jump(segments, left, point);
    double over_right = jump(segments, right, point);
    double height = fmin(fabs(over_left), fabs(over_right));
    if (over_left * over_right < 0 || height < OUTLIER_JUMP ||
        height > (left == right ? SHARP_JUMP : CERTAIN_JUMP))
        return point;
    return segments->sources[fabs(over_left) < fabs(over_right) ? left : right];
}

static Span span_before(const Segments *segments, size_t end, size_t most)
{
    size_t start = end - 1;
    while (end - start < most && !segments->starts_segment[start])
        start--;
    return (Span){start, end};
}

static Span span_after(const Segments *segments, size_t start, size_t most)
{
    size_t end = start + 1;
    while (end - start < most && !segments->starts_segment[end])
        end++;
    return (Span){start, end};
}

static double mean_of(const Segments *segments, Span span)
{
    double sum = 0;
    for (size_t i = span.start; i < span.end; i++)
        sum += value_at(segments, i);
    return sum / length_of(span);
}

/* By how many standard errors the two sides of a point differ. */
static double edge_strength(const Segments *segments, size_t point)
{
    if (segments->starts_segment[point])
        return 0;
    Span left = span_before(segments, point, LEVEL_SPAN);
    Span right = span_after(segments, point, LEVEL_SPAN);
    if (length_of(left) < 2 || length_of(right) < 2)
        return 0;
    double before = mean_of(segments, left);
    double after = mean_of(segments, right);
    double deviation = segments->noise[point] * fmax(1, (fabs(before) + fabs(after)) / 2);
    return (after - before) / (deviation * sqrt(1 / length_of(left) + 1 / length_of(right)));
}

/* Drift also makes two sides differ. This fits one slope to both, and asks for a step on top. */
static bool is_more_than_slope(const Segments *segments, size_t point, double strength)
{
    Span sides[] = {span_before(segments, point, LEVEL_SPAN),
                    span_after(segments, point, LEVEL_SPAN)};
    double products = 0;
    double squares = 0;
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (size_t i = sides[side].start; i < sides[side].end; i++) {
            double offset = (double)(i - sides[side].start) - (length_of(sides[side]) - 1) / 2;
            products += offset * value_at(segments, i);
            squares += offset * offset;
        }
    }
    double distance = (length_of(sides[0]) + length_of(sides[1])) / 2;
    double difference = mean_of(segments, sides[1]) - mean_of(segments, sides[0]);
    double share_left = 1 - products / squares * distance / difference;
    double variance = 1 / length_of(sides[0]) + 1 / length_of(sides[1]);
    return fabs(strength) * share_left *
               sqrt(variance / (variance + distance * distance / squares)) >
           EDGE_OVER_SLOPE_ERRORS;
}

static size_t strongest_from(const Segments *segments, size_t first)
{
    size_t best = first;
    double most = 0;
    for (size_t i = first; i < span_after(segments, first, LEVEL_SPAN).end; i++) {
        /* The noise may change along the way, and must not sway the choice. */
        double strength = fabs(edge_strength(segments, i)) * segments->noise[i];
        if (strength > most) {
            best = i;
            most = strength;
        }
    }
    return best;
}

static void find_blurred_edges(Segments *segments)
{
    for (size_t i = 1; i < segments->count; i++) {
        double strength = edge_strength(segments, i);
        if (fabs(strength) < EDGE_ERRORS || !is_more_than_slope(segments, i, strength))
            continue;
        segments->starts_segment[strongest_from(segments, i)] = true;
        /* The new edge may have hidden a smaller one before it. */
        i -= MIN(i, LEVEL_SPAN);
    }
}

static void set_source(Segments *segments, size_t point, size_t source)
{
    segments->sources[point] = source;
    segments->values[point] = (double)segments->points[source].value;
}

Segments *segments_new(const SeriesPoint *points, size_t count, double run_range)
{
    Segments *segments = g_new(Segments, 1);
    *segments = (Segments){points,
                           count,
                           noise_estimate(points, count, run_range),
                           g_new(size_t, count),
                           g_new(double, count),
                           g_new(bool, count + 1)};
    for (size_t i = 0; i < count; i++)
        set_source(segments, i, i);
    for (size_t i = 0; i < count; i++)
        set_source(segments, i, find_replacement(segments, i));
    for (size_t i = 0; i <= count; i++)
        segments->starts_segment[i] = i == 0 || i == count || points[i].has_new_setup ||
                                      segments->noise[i] == 0 ||
                                      fabs(jump(segments, i - 1, i)) > SHARP_JUMP;
    find_blurred_edges(segments);
    return segments;
}

void segments_free(Segments *segments)
{
    if (!segments)
        return;
    g_free(segments->noise);
    g_free(segments->sources);
    g_free(segments->values);
    g_free(segments->starts_segment);
    g_free(segments);
}

bool segments_start_at(const Segments *segments, size_t point)
{
    return segments->starts_segment[point];
}

static Level level_of(const Segments *segments, Span span)
{
    /* A double would lose the last digits of a count above 2^53. */
    int64_t first = segments->points[segments->sources[span.start]].value;
    if (span.end - span.start == 1)
        return (Level){first, segments->noise[span.start] * MAX(1, fabs((double)first))};
    double mean = mean_of(segments, span);
    return (Level){fabs(mean) >= 0x1p62 ? first : llround(mean),
                   segments->noise[span.start] * MAX(1, fabs(mean)) / sqrt(length_of(span))};
}

Level segments_level_before(const Segments *segments, size_t point)
{
    return level_of(segments, span_before(segments, point, LEVEL_SPAN));
}

Level segments_level_after(const Segments *segments, size_t point)
{
    return level_of(segments, span_after(segments, point, LEVEL_SPAN));
}

Level segments_level_around(const Segments *segments, size_t point)
{
    enum { HALF = LEVEL_SPAN / 2 + 1 };
    return level_of(segments, (Span){span_before(segments, point + 1, HALF).start,
                                     span_after(segments, point, HALF).end});
}

bool levels_differ(Level first, Level second, double errors)
{
    return fabs((double)second.value - (double)first.value) >=
           errors * hypot(first.error, second.error);
}
