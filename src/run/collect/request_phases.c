#include "run/collect/request_phases.h"

#include "engine/protocol.h"
#include "model/rows/result.h"

static int compare_costs(const void *left, const void *right)
{
    const Counts *a = &(*(const Phase *const *)left)->tally.counts;
    const Counts *b = &(*(const Phase *const *)right)->tally.counts;
    int order = number_compare(&a->instruction, &b->instruction);
    order = order != 0 ? order : number_compare(&a->estimated_cycles, &b->estimated_cycles);
    return order != 0 ? order : number_compare(&a->time_us, &b->time_us);
}

/* `warm` is one whole request, so that its counts agree with each other and with the profile. */
void request_phases_summarise(PhaseTree *tree, size_t count, RunData *data)
{
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    for (size_t i = 0; i < tree->outermost->len; i++)
        if (g_str_has_prefix(((const Phase *)tree->outermost->pdata[i])->path,
                             ENGINE_REQUEST_PHASE))
            g_ptr_array_add(requests, tree->outermost->pdata[i]);
    if (requests->len < count) {
        run_data_fail(data, "PHP served only %u of the %zu requests", requests->len, count);
        return;
    }
    /* Preloading makes a request of its own, before the others. */
    g_ptr_array_remove_range(requests, 0, requests->len - (guint)count);
    const Phase *cold = g_ptr_array_remove_index(requests, 0);
    g_ptr_array_sort(requests, compare_costs);
    const Phase *warm = requests->len > 0 ? requests->pdata[(requests->len - 1) / 2] : NULL;
    for (size_t i = 0; i < tree->outermost->len; i++) {
        Phase *phase = tree->outermost->pdata[i];
        phase_tree_rename(tree, phase,
                          phase == cold   ? "cold"
                          : phase == warm ? PHASE_OF_WARM_REQUEST
                                          : NULL);
    }
}
