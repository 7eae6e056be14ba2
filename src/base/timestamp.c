#include "base/timestamp.h"

#include <glib.h>
#include <time.h>

enum { JULIAN_DAY_OF_1970 = 719163 };

int64_t timestamp_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static bool within(int value, int low, int high)
{
    return value >= low && value <= high;
}

bool timestamp_from_civil(CivilTime civil, int64_t *timestamp)
{
    if (!within(civil.year, 1970, 9999) || !within(civil.month, 1, 12) ||
        !within(civil.day, 1, 31) || !within(civil.hour, 0, 23) || !within(civil.minute, 0, 59) ||
        !within(civil.second, 0, 59) ||
        !g_date_valid_dmy((GDateDay)civil.day, (GDateMonth)civil.month, (GDateYear)civil.year))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)civil.day, (GDateMonth)civil.month, (GDateYear)civil.year);
    int64_t days = (int64_t)g_date_get_julian(&date) - JULIAN_DAY_OF_1970;
    *timestamp = ((days * 24 + civil.hour) * 60 + civil.minute) * 60 + civil.second;
    return true;
}

TimestampText timestamp_format(int64_t timestamp)
{
    TimestampText formatted = {""};
    time_t seconds = timestamp;
    struct tm civil;
    if (gmtime_r(&seconds, &civil))
        strftime(formatted.text, sizeof formatted.text, "%Y-%m-%d %H:%M:%S", &civil);
    return formatted;
}

TimestampText timestamp_format_day(int64_t timestamp)
{
    TimestampText formatted = timestamp_format(timestamp);
    formatted.text[sizeof "2026-12-05" - 1] = '\0';
    return formatted;
}
