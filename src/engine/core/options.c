#include "engine/core/options.h"

#include "engine/core/text.h"
#include "engine/protocol.h"
#include "probe/protocol.h"

enum { WIDEST_REGISTER = 32 };

Options options = {.log = "/dev/null", .benchmark = "", .open_files = USUAL_OPEN_FILES};

static bool read_geometry(const char *text, Geometry *geometry)
{
    char *end = NULL;
    int64_t size = VG_(strtoll10)(text, &end);
    int64_t ways = *end == ',' ? VG_(strtoll10)(end + 1, &end) : 0;
    int64_t line = *end == ',' ? VG_(strtoll10)(end + 1, &end) : 0;
    if (*end || size > INT32_MAX || ways < 1 || ways > size || line < WIDEST_REGISTER ||
        line >= size || size % (ways * line) != 0)
        return false;
    int line_bits = VG_(log2)((UInt)line);
    *geometry = (Geometry){(uint32_t)(size / ways / line), (uint32_t)ways, (uint32_t)line_bits};
    return line_bits >= 0 && VG_(log2)(geometry->sets) >= 0;
}

/* Each word is in hexadecimal, and ends in a comma. */
static void read_key(const char *text)
{
    options.random = RANDOM_SEEDED;
    for (size_t i = 0; i < COUNT_OF(options.random_key.words) && *text; i++) {
        char *end = NULL;
        options.random_key.words[i] = (uint32_t)VG_(strtoull16)(text, &end);
        text = end + 1;
    }
}

static bool read_flag(const char *argument)
{
    if (VG_STREQ(argument, "--engine-hash-seeds"))
        options.random = RANDOM_HASH_SEEDS;
    else if (VG_STREQ(argument, "--engine-phases"))
        options.wants_phases = true;
    else if (VG_STREQ(argument, "--engine-profile"))
        options.wants_profile = true;
    else if (VG_STREQ(argument, "--engine-data"))
        options.wants_profile = options.wants_data = true;
    else if (VG_STREQ(argument, "--engine-c-functions"))
        options.wants_c_functions = true;
    else if (VG_STREQ(argument, ENGINE_WAITING_OPTION))
        options.measures_waiting = true;
    else if (VG_STREQ(argument, ENGINE_LOCKS_OPTION))
        options.measures_waiting = options.measures_locks = true;
    else if (VG_STREQ(argument, "--engine-only-check"))
        options.only_checks = true;
    else if (VG_STREQ(argument, "--engine-portable"))
        options.is_portable = true;
    else
        return false;
    return true;
}

static Bool read_option(const HChar *argument)
{
    const char *value = NULL;
    if (VG_(Clo_Mode)() != cloP)
        return False;
    if ((value = skip_prefix(argument, "--I1=")))
        return read_geometry(value, &options.instructions);
    if ((value = skip_prefix(argument, "--D1=")))
        return read_geometry(value, &options.data);
    if ((value = skip_prefix(argument, "--LL=")))
        return read_geometry(value, &options.last_level);
    if ((value = skip_prefix(argument, "--engine-log=")))
        options.log = value;
    else if ((value = skip_prefix(argument, "--engine-translations=")))
        options.translations = value;
    else if ((value = skip_prefix(argument, "--engine-open-files=")))
        options.open_files = (Int)VG_(strtoll10)(value, NULL);
    else if ((value = skip_prefix(argument, "--engine-scratch=")))
        options.scratch = value;
    else if ((value = skip_prefix(argument, "--engine-stream=")))
        options.random_stream = VG_(strtoull10)(value, NULL);
    else if ((value = skip_prefix(argument, "--engine-signal-mask=")))
        options.signal_mask = VG_(strtoull10)(value, NULL);
    else if ((value = skip_prefix(argument, "--engine-key=")))
        read_key(value);
    else if ((value = skip_prefix(argument, "--engine-timer=")))
        options.timer = VG_STREQ(value, "running") ? TIMER_RUNNING : TIMER_STOPPED;
    else if ((value = skip_prefix(argument, "--engine-iterations=")))
        options.iterations = VG_(strtoll10)(value, NULL);
    else if ((value = skip_prefix(argument, "--engine-benchmark=")))
        options.benchmark = value;
    else if ((value = skip_prefix(argument, "--engine-requests=")))
        options.splits_requests = VG_STREQ(value, "yes");
    else if ((value = skip_prefix(argument, "--engine-backend=")))
        options.backend = value;
    else
        return read_flag(argument) || skip_prefix(argument, ENGINE_WORK_TREE_OPTION) ||
               skip_prefix(argument, ENGINE_FUNCTION_OPTION) ||
               skip_prefix(argument, PROGRAM_NAME_OPTION) ||
               skip_prefix(argument, ENGINE_CHECKOUT_OPTION) ||
               skip_prefix(argument, ENGINE_SHARED_OPTION);
    return True;
}

static void print_usage(void)
{
    VG_(printf)("    benchcli starts this tool; see benchcli run --help\n");
}

void options_register(void)
{
    VG_(needs_command_line_options)(read_option, print_usage, print_usage);
}

void options_check(void)
{
    const char *problem = NULL;
    if (!options.instructions.sets || !options.data.sets || !options.last_level.sets)
        problem = "needs --I1, --D1 and --LL";
    else if (options.wants_data && options.data.line_bits != DATA_LINE_BITS)
        problem = "needs D1 lines of 64 bytes for --data";
    else if (VG_(clo_vex_control).guest_chase)
        problem = "needs --vex-guest-chase=no";
    else if (VG_(clo_vex_control).regalloc_version != 3)
        problem = "needs --vex-regalloc-version=3";
    if (problem) {
        VG_(fmsg)("the engine %s\n", problem);
        VG_(exit)(1);
    }
}

const char *options_next(const char *name, Word *position)
{
    const char *value = NULL;
    while (!value && *position < VG_(sizeXA)(VG_(args_for_valgrind)))
        value = skip_prefix(*(HChar **)VG_(indexXA)(VG_(args_for_valgrind), (*position)++), name);
    return value;
}

const char *options_find(const char *name)
{
    return options_next(name, &(Word){0});
}

void options_pass_on(const char *name, const char *value)
{
    HChar *argument = VG_(malloc)("options", VG_(strlen)(name) + VG_(strlen)(value) + 1);
    VG_(sprintf)(argument, "%s%s", name, value);
    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i-- > 0;)
        if (skip_prefix(*(HChar **)VG_(indexXA)(VG_(args_for_valgrind), i), name))
            VG_(removeIndexXA)(VG_(args_for_valgrind), i);
    VG_(addToXA)(VG_(args_for_valgrind), &argument);
}

void options_pass_on_number(const char *name, uint64_t value)
{
    char digits[sizeof "18446744073709551615"];
    VG_(sprintf)(digits, "%lu", value);
    options_pass_on(name, digits);
}
