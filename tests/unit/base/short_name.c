#include "base/short_name.h"

#include <criterion/criterion.h>
#include <glib.h>

Test(short_name, drops_arguments_and_keeps_the_function)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"(below main)", "(below main)"},
        {"<module>", "<module>"},
        {"f.<locals>.g", "f.<locals>.g"},
        {"(anonymous namespace)::run()", "(anonymous namespace)::run()"},
        {"std::map<int, std::pair<a, b> >::find(int const&) const", "std::map<…>::find(…) const"},
        {"Set<int>::operator<(Set<int> const&)", "Set<…>::operator<(…)"},
        {"void operator<< <char>(Out&, char)", "void operator<< <…>(…)"},
        {"Less::operator()(int, int)", "Less::operator()(…)"},
        {"<alloc::vec::Vec<T> as core::ops::Drop>::drop",
         "<alloc::vec::Vec<…> as core::ops::Drop>::drop"},
        {"call<fn(u8) -> u8>::once", "call<…>::once"},
        {"cut<short", "cut<short"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = short_name(cases[i][0]);
        cr_expect_str_eq(name, cases[i][1]);
    }
}
