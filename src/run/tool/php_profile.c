#include "run/tool/php_profile.h"

#include "base/error.h"
#include "base/text.h"
#include "php/protocol.h"

typedef struct {
    StringId name, file;
    uint32_t first_line;
} Function;

struct PhpProfile {
    Profile *profile;
    GArray *functions;
    int64_t call_count;
    int64_t overhead[PHP_EVENT_COUNT];
    bool is_whole, is_damaged, has_no_totals;
};

PhpProfile *php_profile_new(void)
{
    PhpProfile *calls = g_new(PhpProfile, 1);
    *calls = (PhpProfile){.profile = profile_new(PROFILE_LINES),
                          .functions = g_array_new(FALSE, FALSE, sizeof(Function))};
    g_auto(GStrv) names = g_strsplit(PHP_EVENTS, " ", -1);
    Events events = {.count = PHP_EVENT_COUNT};
    memcpy(events.names, names, PHP_EVENT_COUNT * sizeof *names);
    profile_set_events(calls->profile, &events);
    calls->profile->has_recursion_levels = calls->profile->has_php_functions = true;
    return calls;
}

void php_profile_free(PhpProfile *calls)
{
    if (!calls)
        return;
    profile_free(calls->profile);
    g_array_unref(calls->functions);
    g_free(calls);
}

static StringId add_text(const PhpProfile *calls, Slice text)
{
    g_autofree char *printable = text_printable(text);
    return string_pool_add(calls->profile->strings, slice_of(printable));
}

static void read_function(PhpProfile *calls, Slice words)
{
    Function function = {.first_line = (uint32_t)number_take_word(&words)};
    function.name = add_text(calls, slice_take_until(&words, '\t'));
    function.file = add_text(calls, words);
    g_array_append_val(calls->functions, function);
}

/* Adds to a node's self cost, which stands on its first line. Returns its row and that line. */
static LineKey add_self_cost(PhpProfile *calls, int64_t node, const int64_t *costs, int64_t sign)
{
    Profile *profile = calls->profile;
    Function function = g_array_index(calls->functions, Function, node / 2);
    if (node % 2 == 1) {
        g_autofree char *deeper = g_strconcat(profile_text(profile, function.name), "'2", NULL);
        function.name = add_text(calls, slice_of(deeper));
    }
    CostKey key = {.function = {function.name, function.file,
                                add_text(calls, slice_of(PROFILE_PHP_OBJECT)), 0}};
    LineKey line = {cost_map_insert(&profile->functions, key), function.file, function.first_line,
                    0};
    if (node == PHP_ROOT) {
        calls->is_damaged |= !costs_add(profile->totals, costs, PHP_EVENT_COUNT, -sign);
        return line;
    }
    uint32_t line_row = cost_map_insert(&profile->lines, (CostKey){.line = line});
    calls->is_damaged |=
        !costs_add(cost_map_row(&profile->functions, line.function), costs, PHP_EVENT_COUNT,
                   sign) ||
        !costs_add(cost_map_row(&profile->lines, line_row), costs, PHP_EVENT_COUNT, sign);
    return line;
}

typedef struct {
    int64_t caller, callee, line;
    int64_t costs[PHP_EVENT_COUNT + 1]; /* and then the count */
} Call;

/* A function's self cost is what its calls cost, less what it calls. */
static void add_call(PhpProfile *calls, const Call *call)
{
    Profile *profile = calls->profile;
    LineKey from = add_self_cost(calls, call->caller, call->costs, -1);
    LineKey to = add_self_cost(calls, call->callee, call->costs, 1);
    CostKey key = {.call = {from.function, to.function, from.file,
                            call->line > 0 ? (uint32_t)call->line : from.line}};
    uint32_t row = cost_map_insert(&profile->calls, key);
    calls->is_damaged |=
        !costs_add(cost_map_row(&profile->calls, row), call->costs, PHP_EVENT_COUNT + 1, 1) ||
        !costs_add(cost_map_row(&profile->functions, to.function) + PHP_EVENT_COUNT,
                   call->costs + PHP_EVENT_COUNT, 1, 1);
}

static bool take_number(Slice *words, int64_t *number)
{
    return number_parse(slice_take_until(words, ' '), number) && *number >= 0;
}

static bool take_costs(Slice words, int64_t *costs)
{
    for (size_t i = 0; i < PHP_EVENT_COUNT; i++)
        if (!take_number(&words, &costs[i]))
            return false;
    return true;
}

static void read_call(PhpProfile *calls, Slice words)
{
    Call call;
    bool is_good =
        take_number(&words, &call.caller) && take_number(&words, &call.callee) &&
        take_number(&words, &call.line) && take_number(&words, &call.costs[PHP_EVENT_COUNT]) &&
        MAX(call.caller, call.callee) / 2 < calls->functions->len && take_costs(words, call.costs);
    if (is_good)
        add_call(calls, &call);
    calls->is_damaged |= !is_good;
    calls->call_count++;
}

void php_profile_read(PhpProfile *calls, Slice message)
{
    Slice verb = slice_take_until(&message, ' ');
    if (slice_equals(verb, PHP_MESSAGE_FUNCTION))
        read_function(calls, message);
    else if (slice_equals(verb, PHP_MESSAGE_CALL))
        read_call(calls, message);
    else if (slice_equals(verb, PHP_MESSAGE_OVERHEAD))
        calls->is_damaged |= !take_costs(message, calls->overhead);
    else if (slice_equals(verb, PHP_MESSAGE_END))
        calls->is_whole = number_take_word(&message) == calls->call_count;
    calls->has_no_totals |= slice_equals(verb, PHP_MESSAGE_NO_TOTALS);
}

static void add_to_root(PhpProfile *calls, Call *call)
{
    call->caller = PHP_ROOT;
    if (!costs_are_zero(call->costs, PHP_EVENT_COUNT))
        add_call(calls, call);
}

/* What PHP did after the extension's last reading. */
static void add_tail(PhpProfile *calls, const int64_t *own_totals)
{
    Call call = {.callee = 2 * PHP_SHUTDOWN};
    for (size_t i = 0; i < PHP_EVENT_COUNT; i++) {
        int64_t rest =
            number_difference(calls->profile->totals[i], own_totals[i] - calls->overhead[i]);
        /*
         * Callgrind's file leaves out the few events of the blocks in which counting is switched.
         */
        calls->is_damaged |= rest < -own_totals[i] / 100;
        call.costs[i] = MAX(rest, 0);
    }
    add_to_root(calls, &call);
}

static void add_other_processes(PhpProfile *calls, const int64_t *all_totals,
                                const int64_t *own_totals)
{
    Call call = {.callee = 2 * (int64_t)calls->functions->len};
    read_function(calls, slice_of("0 {other processes}"));
    for (size_t i = 0; i < PHP_EVENT_COUNT; i++)
        call.costs[i] = all_totals[i] - own_totals[i];
    call.costs[PHP_EVENT_COUNT] = 1;
    add_to_root(calls, &call);
}

static bool has_negative_cost(const CostMap *functions)
{
    for (size_t i = 0; i < cost_map_count(functions) * functions->width; i++)
        if (functions->costs[i] < 0)
            return true;
    return false;
}

static bool complete(PhpProfile *calls, const Profile *tree, const int64_t *own_totals,
                     GError **error)
{
    g_autofree char *events = events_join(&tree->events);
    if (calls->has_no_totals || strcmp(events, PHP_EVENTS) != 0)
        return error_set(error, "the extension cannot read this callgrind's counts; leave out any "
                                "--valgrind-arg, or choose another version with --valgrind");
    if (!calls->is_whole || calls->functions->len <= PHP_SHUTDOWN)
        return error_set(error, "PHP did not shut down, as after pcntl_exec; profile the program "
                                "that it starts");
    add_tail(calls, own_totals);
    add_other_processes(calls, tree->totals, own_totals);
    if (calls->is_damaged || has_negative_cost(&calls->profile->functions))
        return error_set(error, "the costs of its functions do not add up to callgrind's total");
    return true;
}

Profile *php_profile_finish(PhpProfile *calls, const Profile *tree, const int64_t *own_totals,
                            GError **error)
{
    if (!complete(calls, tree, own_totals, error))
        return NULL;
    memcpy(calls->profile->caches, tree->caches, sizeof tree->caches);
    return g_steal_pointer(&calls->profile);
}
