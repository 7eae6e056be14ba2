#include "workflow/baseline.h"

bool baseline_read(const Baseline *baseline, const Gate *gate, GError **error)
{
    if (!gate_read_history(gate, baseline->path, batch_picker_add, baseline->picker, error))
        return false;
    g_autoptr(Results) rows = batch_picker_latest(baseline->picker);
    if (rows->len > 0)
        return true;
    return error_set(error, "%s has no rows to compare with; make some with benchcli run -o %s",
                     baseline->path, baseline->path);
}

Results *baseline_pick(const Baseline *baseline, const Results *measured)
{
    g_autoptr(Results) rows = batch_picker_earlier(baseline->picker, measured, false);
    Results *share = g_ptr_array_new();
    for (size_t i = 0; i < rows->len; i++)
        if (shard_holds(baseline->shard, ((const Result *)rows->pdata[i])->benchmark))
            g_ptr_array_add(share, rows->pdata[i]);
    return share;
}
