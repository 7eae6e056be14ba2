#include "workflow/observer.h"

void observer_messages(const Observer *observer, const GPtrArray *messages)
{
    for (size_t i = 0; i < messages->len; i++)
        observer->message(messages->pdata[i]);
}

char *progress_time_left(int64_t spent_us, size_t done, size_t total)
{
    if (done == 0 || done >= total)
        return g_strdup("");
    long seconds =
        (long)((double)spent_us / G_USEC_PER_SEC * (double)(total - done) / (double)done) + 1;
    return g_strdup_printf(", %ld:%02ld left", seconds / 60, seconds % 60);
}
