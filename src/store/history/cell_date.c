#include "store/history/cell_date.h"

#include "base/regex.h"
#include "base/timestamp.h"

#include <math.h>

/* Spreadsheets count days from 30 December 1899. */
enum { SERIAL_DAY_OF_1970 = 25569 };

#define WEEKDAY "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? +)?"

static const CellDate no_date = {{NO_NUMBER, NO_NUMBER}, false};

static int small_number(Slice digits)
{
    int64_t value = 0;
    return digits.start && number_parse(digits, &value) ? (int)value : 0;
}

static int month_number(Slice word)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (size_t i = 0; i < G_N_ELEMENTS(months); i++)
        if (g_ascii_strncasecmp(months[i], word.start, word.length) == 0)
            return (int)i + 1;
    return small_number(word);
}

/* The seconds to add to midnight UTC, or NO_NUMBER. */
static int64_t read_time_of_day(Slice text)
{
    static FixedRegex clock = {
        .pattern = "(?i)^(?:(?:T|,? +(?:at )?)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d+)?)?"
                   "(?:(?: |\\xe2\\x80\\xaf)?([ap])\\.?m\\.?)? "
                   "?(?:Z|UTC|GMT)?(?:([+-])(\\d\\d):?(\\d\\d)?)?)?$"};
    RegexMatch parts;
    if (!regex_matches(&clock, text, &parts))
        return NO_NUMBER;
    CivilTime time = {1970,
                      1,
                      1,
                      small_number(parts.groups[1]),
                      small_number(parts.groups[2]),
                      small_number(parts.groups[3])};
    if (parts.groups[4].start && time.hour <= 12)
        time.hour = time.hour % 12 + (g_ascii_tolower(parts.groups[4].start[0]) == 'p' ? 12 : 0);
    int64_t seconds = 0;
    int offset = 3600 * small_number(parts.groups[6]) + 60 * small_number(parts.groups[7]);
    if (!timestamp_from_civil(time, &seconds))
        return NO_NUMBER;
    return seconds + (parts.groups[5].start && parts.groups[5].start[0] == '-' ? offset : -offset);
}

static int64_t read_moment(const RegexMatch *parts, const unsigned char group_of[3])
{
    CivilTime day = {.year = small_number(parts->groups[group_of[0]]),
                     .month = month_number(parts->groups[group_of[1]]),
                     .day = small_number(parts->groups[group_of[2]])};
    day.year += day.year < 100 ? 2000 : 0;
    int64_t midnight = 0;
    int64_t seconds = read_time_of_day(parts->groups[4]);
    return seconds != NO_NUMBER && timestamp_from_civil(day, &midnight) ? midnight + seconds
                                                                        : NO_NUMBER;
}

static CellDate read_serial(Slice text)
{
    static FixedRegex serial = {.pattern = "^[3-9]\\d{4}(?:[.,]\\d+)?$"};
    if (!regex_matches(&serial, text, NULL))
        return no_date;
    g_autofree char *number = g_strdelimit(slice_copy(text), ",", '.');
    int64_t moment = llround((g_ascii_strtod(number, NULL) - SERIAL_DAY_OF_1970) * SECONDS_PER_DAY);
    /* A second is about 0.00001 days. */
    bool is_rounded = strlen(number) < strlen("46000.00001");
    return (CellDate){{moment, moment}, is_rounded};
}

CellDate cell_date_parse(Slice text)
{
    /* For each order, the groups that hold the year, the month and the day. */
    static struct {
        FixedRegex regex;
        unsigned char groups[DATE_ORDER_COUNT][3];
    } spellings[] = {
        {{.pattern = "(?i)^(\\d{4})[-/. ](\\d\\d?|[a-z]{3,9})[-/. ](\\d\\d?)(.*)"},
         {{1, 2, 3}, {1, 2, 3}}},
        {{.pattern = "^(\\d{4})(\\d\\d)(\\d\\d)(.*)"}, {{1, 2, 3}, {1, 2, 3}}},
        {{.pattern = "(?i)^" WEEKDAY
                     "(\\d\\d?)(?:st|nd|rd|th)?[-/. ]*([a-z]{3,9})[-/., ]*(\\d{4}|\\d\\d)(.*)"},
         {{3, 2, 1}, {3, 2, 1}}},
        {{.pattern = "(?i)^" WEEKDAY
                     "([a-z]{3,9})[-/. ]+(\\d\\d?)(?:st|nd|rd|th)?[-/., ]+(\\d{4}|\\d\\d)(.*)"},
         {{3, 1, 2}, {3, 1, 2}}},
        /* No country writes the month first with points. */
        {{.pattern = "^(\\d\\d?)\\. ?(\\d\\d?)\\. ?(\\d{4}|\\d\\d)(.*)"}, {{3, 2, 1}, {3, 2, 1}}},
        {{.pattern = "^(\\d\\d?)[-/](\\d\\d?)[-/](\\d{4}|\\d\\d)(.*)"}, {{3, 2, 1}, {3, 1, 2}}},
    };
    static FixedRegex with_seconds = {.pattern = "\\d:\\d\\d:\\d\\d"};
    int64_t moment = 0;
    if (timestamp_parse(text, &moment))
        return (CellDate){{moment, moment}, false};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        RegexMatch parts;
        if (regex_matches(&spellings[i].regex, text, &parts))
            return (CellDate){{read_moment(&parts, spellings[i].groups[DAY_FIRST]),
                               read_moment(&parts, spellings[i].groups[MONTH_FIRST])},
                              !regex_matches(&with_seconds, text, NULL)};
    }
    return read_serial(text);
}
