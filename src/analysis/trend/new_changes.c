#include "analysis/trend/new_changes.h"

#include "analysis/trend/segments.h"

#include <math.h>

/* A move at the edge of the noise can come and go over so many nights, and is news only once. */
enum { MEMORY = 40 };

static size_t gap(size_t first, size_t second)
{
    return first > second ? first - second : second - first;
}

static double size_of(const Move *move)
{
    return fabs((double)move->after - (double)move->before);
}

/* More nights may put a noisy move elsewhere. Gives moves->len if `old` has no heir. */
static size_t find_heir(const GArray *moves, size_t first, const Move *old)
{
    size_t heir = moves->len;
    size_t least = SIZE_MAX;
    for (size_t i = first; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        if (move->start >= old->end + LEVEL_SPAN)
            break;
        size_t distance = gap(move->start, old->start) + gap(move->end, old->end);
        if (move_is_rise(move) == move_is_rise(old) && move->end + LEVEL_SPAN > old->start &&
            distance < least) {
            heir = i;
            least = distance;
        }
    }
    return heir;
}

/* `old` was found among `seen` points. Whatever has doubled since is news again. */
static bool is_old_news(const Move *move, const Move *old, size_t seen)
{
    if (move->laps > 0 && old->laps > 0)
        return g_bit_storage(move->laps) <= g_bit_storage(old->laps);
    return (move->laps > 0 || move->end < seen) && size_of(move) < 2 * size_of(old);
}

static void mark_known(const GArray *moves, Course earlier_course, bool *is_known)
{
    g_autoptr(GArray) earlier = moves_find(earlier_course);
    for (size_t i = 0, first = 0; i < earlier->len; i++) {
        const Move *old = &g_array_index(earlier, Move, i);
        while (first < moves->len &&
               g_array_index(moves, Move, first).end + LEVEL_SPAN <= old->start)
            first++;
        size_t heir = find_heir(moves, first, old);
        if (heir < moves->len)
            is_known[heir] |=
                is_old_news(&g_array_index(moves, Move, heir), old, earlier_course.count);
    }
}

static bool may_know_more(const GArray *moves, const bool *is_known, size_t seen)
{
    for (size_t i = 0; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        if (!is_known[i] && (move->laps > 0 ? move->start : move->end) < seen)
            return true;
    }
    return false;
}

void moves_keep_new(GArray *moves, Course course, size_t known)
{
    g_autofree bool *is_known = g_new0(bool, moves->len + 1);
    for (course.count = known;
         known - course.count < MEMORY && may_know_more(moves, is_known, course.count);
         course.count--)
        mark_known(moves, course, is_known);
    unsigned kept = 0;
    for (size_t i = 0; i < moves->len; i++)
        if (!is_known[i])
            g_array_index(moves, Move, kept++) = g_array_index(moves, Move, i);
    g_array_set_size(moves, kept);
}
