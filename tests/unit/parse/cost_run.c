#include "support.h"

static const char *pick(GRand *chance, const char *const *choices)
{
    return choices[g_rand_int_range(chance, 0, (int)g_strv_length((char **)choices))];
}

#define PICK(...) pick(chance, (const char *const[]){__VA_ARGS__, NULL})

/* With lines, the reader takes one at a time. */
Test(cost_run, adds_up_as_single_lines_do)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("positions: instr line\nevents: A B C D E F\nfn=f\n");
    for (int line = 0; line < 30000; line++) {
        bool is_odd = line % 5000 < 1000;
        g_string_append_printf(text, "%s%s%s", PICK("+4", "*", "0x1996ca0", "0x7fff12345678abc"),
                               is_odd ? PICK(" ", "  ", "\t") : " ", PICK("*", "+1", "17"));
        for (int left = g_rand_int_range(chance, 0, 7); left > 0; left--)
            g_string_append(text,
                            is_odd ? PICK(" 1", " 16777216", " 0x10", " .", "  3", " 99999999999")
                                   : PICK(" 0", " 2", " 16777215"));
        g_string_append(text, is_odd ? PICK("\n", " \n", "\r\n", "\nfn=g\n", "\nfn=f\n",
                                            "\njcnd=1/2 +8 *\n", "\ncfn=g\ncalls=2 0 0\n* * 5\n")
                                     : "\n");
    }
    g_autoptr(Profile) quick = profile_from(text->str, PROFILE_FUNCTIONS);
    g_autoptr(Profile) slow = profile_from(text->str, PROFILE_LINES);
    cr_assert_eq(cost_map_count(&quick->functions), 2);
    cr_assert_arr_eq(quick->functions.costs, slow->functions.costs,
                     2 * slow->functions.width * sizeof(int64_t));
}
