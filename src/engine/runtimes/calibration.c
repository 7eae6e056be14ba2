#include "engine/runtimes/calibration.h"

#include "engine/core/channel.h"
#include "engine/core/text.h"

bool calibration_has_argument(const char *wanted)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        if (VG_(strcmp)(*(HChar **)VG_(indexXA)(VG_(args_for_client), i), wanted) == 0)
            return true;
    return false;
}

const char *calibration_find_argument(const char *option)
{
    const char *found = NULL;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++) {
        const char *argument = *(HChar **)VG_(indexXA)(VG_(args_for_client), i);
        const char *value =
            skip_prefix(argument + (argument[0] == '-' && argument[1] == '-'), option);
        if (value && *value == '=')
            found = value + 1;
        else if (value && !*value && i + 1 < VG_(sizeXA)(VG_(args_for_client)))
            found = *(HChar **)VG_(indexXA)(VG_(args_for_client), i + 1);
    }
    return found;
}

void calibration_report_unless_fixed(const char *time_option)
{
    const char *time = calibration_find_argument(time_option);
    if (!time || !has_suffix(time, "x"))
        channel_send(ENGINE_CALIBRATES, NULL, 0, NULL);
}
