#include "cli/profile_options.h"

#include "cli/console.h"

const Option profile_view_options[] = {
    {KEY_event, 'e', "NAME",
     "a raw event such as D1mr, a count such as data_l1_miss, or "
     "predicted_cycles; may be repeated"},
    {KEY_number, 'n', "N", "show N entries"},
    {KEY_all, 0, NULL, "show every entry"},
    {0},
};

bool profile_view_limit(const Settings *settings, size_t *limit, GError **error)
{
    int64_t number = (int64_t)*limit;
    if (!settings_number(settings, KEY_number, 1, INT32_MAX, &number, error))
        return false;
    *limit = settings_flag(settings, KEY_all) ? SIZE_MAX : (size_t)number;
    return true;
}

void profile_view_note_cut(const Settings *settings, const Profile *profile, Report *report)
{
    if (profile->is_cut_short)
        console_note(settings, report,
                     "This profile is cut short: its script was killed, or is still running. It "
                     "lacks the calls that had not returned, so all costs are lower bounds.");
}

bool profile_view_pattern(const Settings *settings, SettingKey key, Regex **pattern, GError **error)
{
    const Setting *setting = settings_find(settings, key);
    if (setting && !(*pattern = regex_new(setting->value, error)))
        return setting_blame(setting, error);
    return true;
}
