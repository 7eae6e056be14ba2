#include "support.h"

#include "parse/callgrind.h"

#include <unistd.h>

static const char *pick(GRand *chance, const char *const *choices)
{
    return choices[g_rand_int_range(chance, 0, (int)g_strv_length((char **)choices))];
}

#define PICK(...) pick(chance, (const char *const[]){__VA_ARGS__, NULL})

static GString *make_profile(int position_count)
{
    static const char *const kinds[] = {"line", "instr line", "instr bb line"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    GString *text = g_string_new("");
    g_string_printf(text, "positions: %s\nevents: A B C D E F\nfn=f\n", kinds[position_count - 1]);
    for (int line = 0; line < 30000; line++) {
        bool is_odd = line % 5000 < 1000;
        if (is_odd)
            g_string_append(text, PICK("", "", "fn=g\n", "fn=f\n", "jcnd=1/2 +8 *\n", "# a\n",
                                       "\n\n\n\n\n\n\n\n\n\n", "cfn=g\ncalls=2 0 0\n"));
        for (int i = 1; i < position_count; i++)
            g_string_append_printf(text, "%s%s", PICK("+4", "*", "0x1996ca0", "0x7fff12345678abc"),
                                   is_odd ? PICK(" ", "  ", "\t") : " ");
        g_string_append(text, PICK("*", "+1", "17"));
        for (int left = g_rand_int_range(chance, 0, 7); left > 0; left--)
            g_string_append(text,
                            is_odd ? PICK(" 1", " 16777216", " 0x10", " .", "  3", " 99999999999")
                                   : PICK(" 0", " 2", " 16777215"));
        g_string_append(text, is_odd ? PICK("\n", " \n", "\r\n") : "\n");
    }
    return text;
}

/* A file is read in several blocks, where bytes in memory are one. */
static Profile *load_from_file(const GString *text, ProfileDetail detail, GError **error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    cr_assert(g_file_set_contents(path, text->str, (gssize)text->len, NULL));
    Profile *profile = callgrind_load_one(path, detail, error);
    unlink(path);
    return profile;
}

/* With lines, the reader takes one at a time. */
Test(cost_run, adds_up_as_single_lines_do)
{
    for (int position_count = 1; position_count <= 3; position_count++) {
        g_autoptr(GString) text = make_profile(position_count);
        g_autoptr(Profile) quick = load_from_file(text, PROFILE_FUNCTIONS, NULL);
        g_autoptr(Profile) slow = profile_from(text->str, PROFILE_LINES);
        cr_assert_eq(cost_map_count(&quick->functions), 2);
        cr_assert_arr_eq(quick->functions.costs, slow->functions.costs,
                         2 * slow->functions.width * sizeof(int64_t));
    }
}

Test(cost_run, keeps_the_line_number_for_an_error)
{
    g_autoptr(GString) text = g_string_append(make_profile(2), "+1 +1 2 x\n");
    g_autoptr(GError) error = NULL;
    g_autofree char *place = g_strdup_printf(":%zu: ", slice_count(slice_of(text->str), '\n'));
    cr_assert_null(load_from_file(text, PROFILE_FUNCTIONS, &error));
    cr_assert(strstr(error->message, place), "%s", error->message);
}

Test(cost_run, a_damaged_cost_of_a_call_is_refused_although_it_is_not_needed)
{
    const char *const lines[] = {"1 2 3 4 5 6 7", "1 2x", "1 99999999999999999999", "1 2 /", "1 :"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GString) text = g_string_new("events: A B C D E\nfn=f\ncfn=g\ncalls=1 0\n");
        g_string_append_printf(text, "%s\n", lines[i]);
        g_autoptr(GError) error = NULL;
        cr_assert_null(load_from_file(text, PROFILE_FUNCTIONS, &error), "%s", lines[i]);
        assert_error_has(error, ":5: ");
    }
}
