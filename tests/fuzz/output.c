/* What is read in a benchmark's output: a framework's times, HTTP statuses and secrets. */
#include "fuzz.h"

#include "base/secrets.h"
#include "run/collect/http_statuses.h"
#include "run/framework_time.h"

/* No part of a run takes longer than the run, or less than no time. */
static void read_time(const Framework *framework, const char *output, int64_t busy_us)
{
    enum { WALL_US = 50000 };
    g_autoptr(RunData) data = run_data_new();
    data->times = (ObservedTimes){WALL_US, 30000, 1000, .busy = busy_us, .usable = 2 * busy_us};
    data->counts.time_us = WALL_US;
    Benchmark benchmark = {.framework = framework, .tool = &(Tool){.identity = "1"}};
    framework_time_apply(&benchmark, output, NULL, data);
    const Counts *counts = &data->counts;
    if (!data->error && (counts->wall_us < 0 || counts->wall_us > WALL_US || counts->cpu_us < 0 ||
                         counts->time_us < 0 || counts->time_us > WALL_US || counts->calls < 1))
        abort();
}

static char *read_statuses(Slice output, size_t cut)
{
    g_autoptr(HttpStatuses) statuses = http_statuses_new();
    http_statuses_feed(statuses, (Slice){output.start, cut});
    http_statuses_feed(statuses, slice_skip(output, cut));
    return http_statuses_describe(statuses, 2);
}

/* The first line stands for the command and for a variable. */
static void mask(Slice output)
{
    Slice rest = output;
    g_autofree char *command = slice_copy(slice_take_until(&rest, '\n'));
    g_autoptr(Secrets) secrets = secrets_new();
    secrets_add_command(secrets, command);
    secrets_add_environment(secrets, (char *[]){command, NULL});
    g_string_free(secrets_quote(secrets, output, (Slice){rest.start, rest.length / 2}), TRUE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Slice output = {(const char *)data, size};
    g_autofree char *text = slice_copy(output);
    const Framework *const all[] = {&framework_go, &framework_google_benchmark,
                                    &framework_tinybench};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        read_time(all[i], text, size % 2 ? 20000 : 0);
    g_autofree char *whole = read_statuses(output, 0);
    g_autofree char *in_two = read_statuses(output, size / 2);
    g_assert_cmpstr(whole, ==, in_two);
    mask(output);
    return 0;
}
