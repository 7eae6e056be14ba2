#include "engine/runtimes/node/timer.h"

#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/sim/totals.h"
#include "engine/system/path_arguments.h"
#include "engine/system/timer.h"

#define WARM_PATH "/dev/null/benchcli-warm"

enum { WARM_INSTRUCTIONS = 300000000 };

static ThreadId optimiser; /* or 0 */
static uint64_t optimising_start, optimising_instructions, first_check;

static uint64_t count_other_instructions(void)
{
    return totals_count_all_instructions() - optimising_instructions;
}

bool node_timer_start_optimising(void)
{
    if (options.timer == TIMER_NONE || optimiser != 0)
        return false;
    optimising_start = totals_count_all_instructions();
    timer_ignore_thread(optimiser = VG_(get_running_tid)());
    return true;
}

void node_timer_end_optimising(void)
{
    if (optimiser != VG_(get_running_tid)())
        return;
    optimising_instructions += totals_count_all_instructions() - optimising_start;
    timer_ignore_thread(optimiser = 0);
}

const char *node_timer_find_substitute(const SystemCall *call)
{
    char path[sizeof WARM_PATH + 1];
    if (options.timer == TIMER_NONE || !path_arguments_opened(call))
        return NULL;
    read_string(path_arguments_opened(call), path, sizeof path);
    if (!VG_STREQ(path, WARM_PATH))
        return NULL;
    first_check = first_check != 0 ? first_check : count_other_instructions();
    return count_other_instructions() - first_check >= WARM_INSTRUCTIONS ? "/dev/null" : NULL;
}
