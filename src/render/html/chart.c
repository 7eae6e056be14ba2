#include "render/html/chart.h"

#include "base/text.h"
#include "base/timestamp.h"

#include <inttypes.h>
#include <math.h>

/* Coordinates are whole numbers, at about two for each pixel. */
enum { WIDTH = 840, HEIGHT = 340, LEFT = 20, RIGHT = 820, TOP = 44, BOTTOM = 270 };
enum { SPARK_WIDTH = 240, SPARK_HEIGHT = 44, SPARK_MARGIN = 4, SPARK_POINTS = 60 };
enum { BUCKETS = 120, LATEST_POINTS = 60 };

typedef struct {
    const Track *track;
    const Series *series;
    size_t first; /* night */
    int64_t least, most;
    double low, high; /* the values at the bottom and the top */
    int left, right, top, bottom;
} Frame;

static void fit_values(Frame *frame)
{
    frame->least = INT64_MAX;
    frame->most = NO_NUMBER;
    for (size_t i = frame->first; i < frame->track->points->len; i++) {
        int64_t value = series_value(frame->series, i);
        frame->most = MAX(frame->most, value);
        if (value != NO_NUMBER)
            frame->least = MIN(frame->least, value);
    }
    /* The chart spans at least twice the limit, so that a harmless wobble looks harmless. */
    double middle = (double)frame->least / 2 + (double)frame->most / 2;
    double reach = fmax((double)frame->most - middle,
                        fmax(1, fabs(middle) * fmax(frame->series->limit.percent, 1) / 100));
    frame->low = middle - reach;
    frame->high = middle + reach;
}

static int x_of(const Frame *frame, size_t point)
{
    int64_t start = batch_order_date(track_point(frame->track, frame->first)->order);
    int64_t span =
        batch_order_date(track_point(frame->track, frame->track->points->len - 1)->order) - start;
    int64_t time = batch_order_date(track_point(frame->track, point)->order);
    return span > 0 ? frame->left + (int)((time - start) * (frame->right - frame->left) / span)
                    : frame->right;
}

static int y_of(const Frame *frame, int64_t value)
{
    double share = ((double)value - frame->low) / (frame->high - frame->low);
    return frame->bottom - (int)lround(share * (frame->bottom - frame->top));
}

static void mark_extremes(const Series *series, size_t start, size_t end, bool *is_drawn)
{
    size_t lowest = start;
    size_t highest = start;
    for (size_t i = start; i < end; i++) {
        int64_t value = series_value(series, i);
        if (value > series_value(series, highest))
            highest = i;
        if (value != NO_NUMBER &&
            (value < series_value(series, lowest) || series_value(series, lowest) == NO_NUMBER))
            lowest = i;
    }
    is_drawn[lowest] = is_drawn[highest] = true;
}

/* Of older points, it keeps the lowest and highest of each stretch, and both sides of a change. */
static bool *choose_points(const Frame *frame)
{
    const Track *track = frame->track;
    size_t count = track->points->len;
    size_t older = count - MIN(count, LATEST_POINTS);
    size_t stretch = older > 2 * BUCKETS ? older / BUCKETS : 1;
    bool *is_drawn = g_new0(bool, count);
    for (size_t start = 0; start < count; start += start + stretch <= older ? stretch : 1)
        mark_extremes(frame->series, start, start + (start + stretch <= older ? stretch : 1),
                      is_drawn);
    for (size_t i = 0; i < track->changes->len; i++)
        if (track_change(track, i)->series == frame->series)
            is_drawn[track_change(track, i)->start] = is_drawn[track_change(track, i)->end] = true;
    return is_drawn;
}

/* `is_drawn` may be NULL for all. "h0" gives a dot for a point between two gaps. */
static void write_line(FILE *stream, const Frame *frame, const bool *is_drawn)
{
    bool is_joined = false;
    fputs("<path class=line d=\"", stream);
    for (size_t i = frame->first; i < frame->track->points->len; i++) {
        int64_t value = series_value(frame->series, i);
        if (is_drawn && !is_drawn[i])
            continue;
        if (value != NO_NUMBER)
            fprintf(stream, "%c%d %d%s", is_joined ? 'L' : 'M', x_of(frame, i), y_of(frame, value),
                    is_joined ? "" : "h0");
        is_joined = value != NO_NUMBER;
    }
    fputs("\"/>", stream);
}

static void write_points(FILE *stream, const Frame *frame, const bool *is_drawn,
                         StringPool *captions)
{
    g_autoptr(GString) caption = g_string_new("");
    fputs(" data-points=\"", stream);
    for (size_t i = 0; i < frame->track->points->len; i++) {
        const BatchPoint *point = track_point(frame->track, i);
        if (!is_drawn[i] || series_value(frame->series, i) == NO_NUMBER)
            continue;
        g_string_assign(caption, timestamp_format(point_date(point)).text);
        g_string_append(g_string_append_c(caption, ' '), point->revision);
        fprintf(stream, "%" PRIu32 " %" PRId64 " ",
                string_pool_add(captions, slice_of(caption->str)), series_value(frame->series, i));
    }
    fputs("\">", stream);
}

static void write_axes(FILE *stream, const Frame *frame)
{
    enum { ABOVE = -10, BELOW = 26, DATES = HEIGHT - 6 };
    const int64_t levels[] = {frame->most, frame->least};
    for (size_t i = 0; i < (frame->most > frame->least ? 2 : 1); i++) {
        int y = y_of(frame, levels[i]);
        fprintf(stream, "<path class=grid d=\"M%d %dH%d\"/><text x=%d y=%d>%s</text>", LEFT, y,
                RIGHT, LEFT, y + (i == 0 ? ABOVE : BELOW), number_grouped(levels[i]).text);
    }
    const Track *track = frame->track;
    fprintf(
        stream, "<text x=%d y=%d>%s</text><text x=%d y=%d text-anchor=end>%s</text>", LEFT, DATES,
        timestamp_format_day(batch_order_date(track_point(track, 0)->order)).text, RIGHT, DATES,
        timestamp_format_day(batch_order_date(track_point(track, track->points->len - 1)->order))
            .text);
}

static void write_failures(FILE *stream, const Frame *frame)
{
    int last_x = -1;
    for (size_t i = 0; i < frame->track->points->len; i++) {
        const BatchPoint *point = track_point(frame->track, i);
        if (point->status == STATUS_OK || x_of(frame, i) == last_x)
            continue;
        last_x = x_of(frame, i);
        fprintf(stream,
                "<path class=failure d=\"M%d %dl12 12m0-12l-12 12\"><title>%s: %s</title></path>",
                last_x - 6, BOTTOM + 28, timestamp_format(point_date(point)).text,
                status_names[point->status]);
    }
}

static void write_change(FILE *stream, const Frame *frame, const TrendChange *change)
{
    int x = x_of(frame, change->end);
    int y = y_of(frame, change->after);
    fprintf(stream, "<g class=\"shift %s\"><title>", verdict_names[change->verdict]);
    g_autofree char *percent = cell_display(
        COLUMN_PERCENT, (Cell){.real = number_percent_change(change->before, change->after)});
    fprintf(stream, "%s %s ", trend_change_kind(change), percent);
    g_autofree char *cause = trend_change_describe_cause(change);
    text_write_markup(stream, cause);
    fputs("</title>", stream);
    if (trend_change_is_drift(change))
        fprintf(stream, "<path d=\"M%d %dL%d %d\"/>", x_of(frame, change->start),
                y_of(frame, change->before), x, y);
    /* A triangle that points the way, since colour alone does not reach everyone. */
    int tip = change->after > change->before ? -12 : 12;
    fprintf(stream, "<polygon points=\"%d,%d %d,%d %d,%d\"/></g>", x, y + tip, x - 11, y - tip / 2,
            x + 11, y - tip / 2);
}

void chart_write(FILE *stream, const Track *track, const Series *series, StringPool *captions)
{
    Frame frame = {.track = track,
                   .series = series,
                   .left = LEFT,
                   .right = RIGHT,
                   .top = TOP,
                   .bottom = BOTTOM};
    fit_values(&frame);
    g_autofree bool *is_drawn = choose_points(&frame);
    fprintf(stream, "<svg class=chart role=img viewBox=\"0 0 %d %d\" aria-label=\"", WIDTH, HEIGHT);
    text_write_markup(stream, series->metric);
    fputs(" over time\"", stream);
    write_points(stream, &frame, is_drawn, captions);
    write_line(stream, &frame, is_drawn);
    write_axes(stream, &frame);
    write_failures(stream, &frame);
    for (size_t i = 0; i < track->changes->len; i++)
        if (track_change(track, i)->series == series)
            write_change(stream, &frame, track_change(track, i));
    fputs("</svg>", stream);
}

void chart_write_sparkline(FILE *stream, const Track *track, const Series *series)
{
    Frame frame = {.track = track,
                   .series = series,
                   .first = track->points->len - MIN(track->points->len, SPARK_POINTS),
                   .left = SPARK_MARGIN,
                   .right = SPARK_WIDTH - SPARK_MARGIN,
                   .top = SPARK_MARGIN,
                   .bottom = SPARK_HEIGHT - SPARK_MARGIN};
    fit_values(&frame);
    fprintf(stream, "<svg class=spark aria-hidden=true viewBox=\"0 0 %d %d\">", SPARK_WIDTH,
            SPARK_HEIGHT);
    write_line(stream, &frame, NULL);
    fputs("</svg>", stream);
}
