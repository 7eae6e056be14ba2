#include "support.h"

#include "parse/callgrind.h"
#include "parse/profile_row.h"
#include "store/profile_writer.h"

#include <inttypes.h>
#include <unistd.h>

enum { FUNCTIONS = 12, EVENTS = 3, RECORDS = 60, LINES = 30 };

/* A self cost if `calls` is -1, or else a call. */
typedef struct {
    int function, line, calls, callee;
    int64_t costs[EVENTS];
} Record;

typedef struct {
    bool compressed, relative, addresses, hex, parts, crlf;
} Encoding;

typedef struct {
    GString *text;
    Encoding encoding;
    bool named[FUNCTIONS];
    int line;
    int order[EVENTS];
} Writer;

static void write_function(Writer *writer, const char *prefix, int function)
{
    /* Functions 0 and 6 have one name in two files. */
    g_string_append_printf(writer->text, "%sfl=file%d.c\n%sfn=", prefix, function / 6, prefix);
    if (writer->encoding.compressed)
        g_string_append_printf(writer->text, "(%d)", 1 + function * 700);
    if (!writer->encoding.compressed || !writer->named[function])
        g_string_append_printf(writer->text, " (f%d)", function % 6);
    writer->named[function] = true;
    g_string_append_c(writer->text, '\n');
}

static void write_costs(Writer *writer, const Record *record)
{
    GString *text = writer->text;
    g_string_append(text, writer->encoding.addresses ? "+0x1f " : "");
    if (!writer->encoding.relative)
        g_string_append_printf(text, "%d", record->line);
    else if (record->line == writer->line)
        g_string_append_c(text, '*');
    else
        g_string_append_printf(text, "%+d", record->line - writer->line);
    writer->line = record->line;
    int count = EVENTS;
    while (writer->encoding.compressed && count > 0 && record->costs[writer->order[count - 1]] == 0)
        count--;
    for (int i = 0; i < count; i++) {
        int64_t cost = record->costs[writer->order[i]];
        if (writer->encoding.hex && cost >= 0)
            g_string_append_printf(text, cost == 0 ? " \t." : "  0x%" PRIx64, cost);
        else
            g_string_append_printf(text, " %" PRId64, cost);
    }
    g_string_append_c(text, '\n');
}

static GString *encode(const Record *records, Encoding encoding)
{
    Writer writer = {.text = g_string_new(""), .encoding = encoding};
    for (int i = 0; i < RECORDS; i++) {
        if (i == 0 || (encoding.parts && i % 20 == 0)) {
            g_string_append_printf(writer.text,
                                   "\n# comment\npart: %d\npositions: %sline\nevents:", i,
                                   encoding.addresses ? "instr " : "");
            for (int event = 0; event < EVENTS; event++)
                g_string_append_printf(writer.text, " E%d",
                                       writer.order[event] = (event + i) % EVENTS);
            g_string_append_c(writer.text, '\n');
        }
        write_function(&writer, "", records[i].function);
        if (encoding.addresses)
            g_string_append(writer.text, "jcnd=3/4 +5 +7\n* *\n");
        if (records[i].calls >= 0) {
            write_function(&writer, "c", records[i].callee);
            g_string_append_printf(writer.text, "calls=%d +9\n", records[i].calls);
        }
        write_costs(&writer, &records[i]);
    }
    if (encoding.crlf)
        g_string_replace(writer.text, "\n", "\r\n", 0);
    return writer.text;
}

static int function_number(const Profile *profile, uint32_t row)
{
    FunctionKey key = profile_function(profile, row);
    return 6 * (profile_text(profile, key.file)[4] - '0') + profile_text(profile, key.name)[2] -
           '0';
}

typedef struct {
    int64_t self[FUNCTIONS][EVENTS + 1];
    int64_t calls[FUNCTIONS][FUNCTIONS][EVENTS + 1];
    int64_t lines[FUNCTIONS][LINES][EVENTS];
} Sums;

static void assert_profile_is(const Profile *profile, const Sums *expected)
{
    g_autofree Sums *found = g_new0(Sums, 1);
    for (uint32_t row = 0; row < cost_map_count(&profile->functions); row++)
        costs_add(found->self[function_number(profile, row)],
                  cost_map_row(&profile->functions, row), EVENTS + 1, 1);
    for (uint32_t row = 0; row < cost_map_count(&profile->calls); row++) {
        CallKey key = profile->calls.keys[row].call;
        costs_add(found->calls[function_number(profile, key.caller)]
                              [function_number(profile, key.callee)],
                  cost_map_row(&profile->calls, row), EVENTS + 1, 1);
    }
    for (uint32_t row = 0; row < cost_map_count(&profile->lines); row++) {
        LineKey key = profile->lines.keys[row].line;
        cr_assert_lt(key.line, LINES);
        costs_add(found->lines[function_number(profile, key.function)][key.line],
                  cost_map_row(&profile->lines, row), EVENTS, 1);
    }
    cr_assert_arr_eq(found->self, expected->self, sizeof found->self);
    if (profile->detail >= PROFILE_CALLS)
        cr_assert_arr_eq(found->calls, expected->calls, sizeof found->calls);
    if (profile->detail == PROFILE_LINES)
        cr_assert_arr_eq(found->lines, expected->lines, sizeof found->lines);
}

static void make_records(GRand *random, Record *records, Sums *sums)
{
    for (Record *record = records; record < records + RECORDS; record++) {
        *record = (Record){g_rand_int_range(random, 0, FUNCTIONS),
                           g_rand_int_range(random, 0, LINES),
                           g_rand_boolean(random) ? -1 : g_rand_int_range(random, 0, 3),
                           g_rand_int_range(random, 0, FUNCTIONS),
                           {0}};
        for (int i = 0; i < EVENTS; i++)
            record->costs[i] = g_rand_boolean(random)
                                   ? 0
                                   : g_rand_int_range(random, -9, 99) *
                                         ((int64_t)1 << g_rand_int_range(random, 0, 48));
        if (record->calls < 0) {
            costs_add(sums->self[record->function], record->costs, EVENTS, 1);
            costs_add(sums->lines[record->function][record->line], record->costs, EVENTS, 1);
        } else {
            costs_add(sums->calls[record->function][record->callee], record->costs, EVENTS, 1);
            sums->calls[record->function][record->callee][EVENTS] += record->calls;
            sums->self[record->callee][EVENTS] += record->calls;
        }
    }
}

static void assert_survives_saving(const Profile *profile, const Sums *sums)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("benchcli-XXXXXX.gz", &path, NULL));
    cr_assert(profile_save(profile, path, NULL));
    g_autoptr(Profile) again = callgrind_load_one(path, PROFILE_LINES, NULL);
    unlink(path);
    cr_assert_not_null(again);
    assert_profile_is(again, sums);
}

Test(callgrind, every_encoding_of_a_random_profile_reads_the_same)
{
    for (guint32 seed = 0; seed < 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree Sums *sums = g_new0(Sums, 1);
        Record records[RECORDS];
        make_records(random, records, sums);
        for (unsigned bits = 0; bits < 64; bits++) {
            g_autoptr(GString) text = encode(
                records, (Encoding){bits & 1, bits & 2, bits & 4, bits & 8, bits & 16, bits & 32});
            for (ProfileDetail detail = PROFILE_FUNCTIONS; detail <= PROFILE_LINES; detail++) {
                g_autoptr(Profile) profile = profile_from(text->str, detail);
                assert_profile_is(profile, sums);
                if (detail == PROFILE_LINES && bits == 63)
                    assert_survives_saving(profile, sums);
            }
        }
    }
}

Test(callgrind, no_cut_of_a_file_from_valgrind_gives_a_short_total)
{
    const char *files[] = {
        "creator: callgrind-3.19.0\npart: 1\nevents: Ir\nsummary: 37\nfn=a\n1 25\n2 10\ntotals: 35",
        "desc: I1 cache: 1 B\ncmd: a\nevents: Ir\nfl=a\nfn=a\n1 25\n2 10\nsummary: 35",
        "cmd: a\nevents: Ir\nfl=a\nfn=a\n1 25\n2 10\nsummary: 35",
        "creator: xdebug 3.2.0\nevents: Ir\nfl=(1) a\nfn=(1) a\n1 25\n2 10\n\nsummary:",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Results) whole = rows_from(profile_row_read, files[i]);
        cr_assert_eq(row_at(whole, 0)->counts.instruction, 35);
        for (size_t length = 0; length < strlen(files[i]); length++) {
            g_autofree char *cut = g_strndup(files[i], length);
            assert_refused(profile_row_read, cut, "in");
        }
    }
}

Test(callgrind, damage_is_reported_with_its_line)
{
    const char *cases[][2] = {
        {"events: Ir\nfn=a\n1 9223372036854775807\n1 1\n", "in:4: a sum of costs overflows"},
        {"events: Ir\nfn=a\n1 9223372036854775807\nfn=b\n1 1\n", "in:5: a sum of costs overflows"},
        {"events: Ir\nfn=a\n1 18446744073709551617\n", "in:3: \"18446744073709551617\" overflows"},
        {"events: Ir\nfn=a\n1 1.5\n", "in:3: \"1.5\" is not a whole number"},
        {"events: Ir\nfn=a\n1 12fn=b\n", "in:3: \"12fn=b\" is not a whole number"},
        {"events: Ir\nfn=a\n1 1 1\n", "in:3: the line has more counts"},
        {"events: Ir\nfn=(4000000000) a\n", "in:2: \"(4000000000)\" is above the limit"},
        {"events: Ir\nfn=(18446744073709551617) a\n", "above the limit"},
        {"events: Ir\nfn=a\ncalls=1 1\n1 1\n", "in:3: calls= comes before"},
        {"events: Ir\nfn=a\ncfn=b\ncalls=1 1\nfn=b\n1 1\n", "in:5: calls= is not followed"},
        {"events: Ir\nfn=a\nSegmentation fault\n", "in:3: \"Segmentation fault\" is not a line"},
        {"events: Ir\nfn=a\n1 1\nevents: Dr\n", "in:4: events \"Dr\" do not add up"},
        {"events: Ir Ir\n", "named twice"},
        {"fn=a\n1 1\n", "in:1: "},
        {"positions: instr line\nevents: Ir\nfn=a\n1\n", "in:4: the line has too few positions"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(profile_row_read, cases[i][0], cases[i][1]);
}

Test(callgrind, digits_after_a_star_are_no_count)
{
    g_autoptr(Input) input = input_from_bytes("in", slice_of("events: Ir Dr\nfn=f\n*6 1\n"));
    g_autoptr(Profile) profile = profile_new(PROFILE_LINES);
    g_autoptr(GError) error = NULL;
    cr_assert_not(callgrind_read(input, profile, &error));
    assert_error_has(error, "in:3: \"*6\" is not a position");
}

Test(callgrind, lines_of_a_command_cannot_fake_counts)
{
    g_autoptr(Results) rows = rows_from(
        profile_row_read, "desc: I1 cache: 1 B\ncmd: sh -c a\nsummary: 9\n12 34\nfn=x\nevents: Ir\n"
                          "fl=a\nfn=a\n1 5\nsummary: 5\n");
    cr_assert_eq(row_at(rows, 0)->counts.instruction, 5);
}

Test(callgrind, an_old_xdebugs_callee_is_found_in_its_own_file)
{
    g_autoptr(Profile) profile = profile_from(
        "==== NEW PROFILING FILE ====\nevents: Time\nfl=php:internal\nfn=php::abs\n1 2\n"
        "fl=a.php\nfn={main}\n1 5\ncfn=php::abs\ncalls=1 0 0\n1 2\n",
        PROFILE_CALLS);
    cr_assert_eq(cost_map_count(&profile->functions), 2);
    cr_assert_eq(cost_map_row(&profile->functions, 0)[1], 1);
}
