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

bool timestamp_parse(Slice text, int64_t *timestamp)
{
    static const char shape[] = "0000-00-00 00:00:00";
    int parts[6] = {0};
    int *part = parts;
    if (text.length != strlen(shape))
        return false;
    for (size_t i = 0; i < text.length; i++) {
        if (shape[i] == '0' && g_ascii_isdigit(text.start[i]))
            *part = *part * 10 + (text.start[i] - '0');
        else if (shape[i] == text.start[i])
            part++;
        else
            return false;
    }
    return timestamp_from_civil(
        (CivilTime){parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]}, timestamp);
}

TimestampText timestamp_format_day(int64_t timestamp)
{
    TimestampText formatted = timestamp_format(timestamp);
    formatted.text[sizeof "2026-12-05" - 1] = '\0';
    return formatted;
}
