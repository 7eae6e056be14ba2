#include "analysis/profile/flame.h"
#include "base/output.h"
#include "base/regex.h"
#include "cli/console.h"
#include "cli/profile_operands.h"
#include "render/flame/flame.h"

static const Option flame_options[] = {
    {KEY_output, 'o', "FILE", "the file to write: .svg, .folded or .speedscope.json"},
    {KEY_event, 'e', "NAME",
     "a raw event such as D1mr, a count such as data_l1_miss, or estimated_cycles (default: the "
     "first event)"},
    {KEY_single, 0, NULL,
     "draw one batch of a history and not its change, or the sum of several profiles"},
    {0},
};

static bool is_speedscope(Slice start)
{
    return slice_contains(start, "speedscope.app/file-format-schema");
}

/* The first line of a deep stack is longer than what is looked at. */
static bool is_folded(Slice start)
{
    static FixedRegex first_line = {.pattern = "\\A[^\\n]* \\d+\\n|\\A[^\\n;]*;[^\\n]*\\z"};
    return regex_matches(&first_line, start, NULL);
}

typedef struct {
    const char *suffix;
    FlameWriter *write;
    bool (*recognises)(Slice start);
} Format;

static const Format *find_format(const char *path, GError **error)
{
    static const Format formats[] = {{".svg", flame_write_svg, flame_is_svg},
                                     {".folded", flame_write_folded, is_folded},
                                     {".json", flame_write_speedscope, is_speedscope}};
    g_autofree char *name = g_ascii_strdown(path, -1);
    for (const Format *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        if (g_str_has_suffix(name, format->suffix))
            return output_may_replace(path, format->recognises, "a flame graph of benchcli's",
                                      error)
                       ? format
                       : NULL;
    error_set(error,
              "name the file to write with -o; it must end in .svg, .folded or .speedscope.json");
    return NULL;
}

static bool load(const Arguments *arguments, ProfilePair *pair, GError **error)
{
    ProfileDetail detail = PROFILE_CALLS | PROFILE_AND_STACKS;
    if (settings_flag(arguments->settings, KEY_single))
        return (pair->sides[SIDE_AFTER] = profile_operands_load_sum(arguments, detail, error)) !=
               NULL;
    if (g_strv_length(arguments->operands) > 2) {
        error_set(error, "give one or two profiles, or add them all up with --single");
        return false;
    }
    return profile_operands_load_pair(arguments, detail, false, pair, error);
}

static ExitCode flame(const Arguments *arguments, GError **error)
{
    const Settings *settings = arguments->settings;
    const char *path = settings_text(settings, KEY_output, "");
    const Format *format = find_format(path, error);
    g_auto(ProfilePair) pair = {0};
    if (!format || !load(arguments, &pair, error))
        return EXIT_ERROR;
    const Profile *before = pair.sides[SIDE_BEFORE];
    const Profile *after = pair.sides[SIDE_AFTER];
    g_autoptr(FlameGraph) graph = flame_build(pair.sides[SIDE_BEFORE], pair.sides[SIDE_AFTER],
                                              settings_text(settings, KEY_event, NULL),
                                              settings_text(settings, KEY_phase, NULL), error);
    g_autoptr(Output) output = graph ? output_open(path, error) : NULL;
    if (!output)
        return EXIT_ERROR;
    format->write(output_stream(output), graph);
    if (!output_commit(output, error))
        return EXIT_ERROR;
    if (graph->is_estimated)
        console_message(cost_map_count(&after->calls) > 0
                            ? "the stacks are estimated from the calls between functions; only the "
                              "engine records them"
                            : "the profile has no calls, so no stacks can be estimated; the engine "
                              "records them");
    if (before && profiles_differ_in_language(before, after))
        console_message(
            "only one of the profiles names the script's own functions; make both alike");
    if (after->is_cut_short)
        console_message("the profile is cut short, and lacks the calls that had not returned");
    return EXIT_DONE;
}

const Command command_flame = {
    .name = "flame",
    .summary = "draw a flame graph of a profile, or of the change between two",
    .usage = "-o FILE [OPTION]... PROFILE [AFTER]\n-o FILE [OPTION]... HISTORY",
    .description =
        "Writes a flame graph as one SVG file with zoom and search, as folded stacks, or for "
        "speedscope. With two profiles, or a history's last two batches, it shows the change.",
    .options = {flame_options, profile_source_options},
    .least_operands = 1,
    .run = flame,
};
