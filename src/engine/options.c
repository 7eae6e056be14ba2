#include "engine/options.h"

#include "probe/protocol.h"

enum { WIDEST_REGISTER = 32 };

Options options = {.log = "/dev/null", .open_files = USUAL_OPEN_FILES};

/* What follows `name` in `argument`, or NULL. */
static const char *value_of(const char *argument, const char *name)
{
    size_t length = VG_(strlen)(name);
    return VG_(strncmp)(argument, name, length) == 0 ? argument + length : NULL;
}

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

static Bool read_option(const HChar *argument)
{
    const char *value = NULL;
    if (VG_(Clo_Mode)() != cloP)
        return False;
    if ((value = value_of(argument, "--I1=")))
        return read_geometry(value, &options.instructions);
    if ((value = value_of(argument, "--D1=")))
        return read_geometry(value, &options.data);
    if ((value = value_of(argument, "--LL=")))
        return read_geometry(value, &options.last_level);
    if ((value = value_of(argument, "--engine-log=")))
        options.log = value;
    else if ((value = value_of(argument, "--engine-translations=")))
        options.translations = value;
    else if ((value = value_of(argument, "--engine-open-files=")))
        options.open_files = (Int)VG_(strtoll10)(value, NULL);
    else if (VG_STREQ(argument, "--engine-phases"))
        options.wants_phases = true;
    else if (VG_STREQ(argument, "--engine-profile"))
        options.wants_profile = true;
    else if (VG_STREQ(argument, "--engine-portable"))
        options.is_portable = true;
    else
        return False;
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
    else if (VG_(clo_vex_control).guest_chase)
        problem = "needs --vex-guest-chase=no";
    else if (VG_(clo_vex_control).regalloc_version != 3)
        problem = "needs --vex-regalloc-version=3";
    if (problem) {
        VG_(fmsg)("the engine %s\n", problem);
        VG_(exit)(1);
    }
}
