#include "cli/profile_options.h"

const Option listing_options[] = {
    {"event", 'e', "NAME",
     "a raw event such as D1mr, a count such as data_l1_miss, or "
     "estimated_cycles; may be repeated"},
    {"number", 'n', "N", "show N entries"},
    {"all", 0, NULL, "show every entry"},
    {0},
};

bool listing_limit(const Settings *settings, size_t *limit, GError **error)
{
    int64_t number = (int64_t)*limit;
    if (!settings_number(settings, "number", 1, INT32_MAX, &number, error))
        return false;
    *limit = settings_flag(settings, "all") ? SIZE_MAX : (size_t)number;
    return true;
}
