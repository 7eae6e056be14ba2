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
        {"core::ptr::drop_in_place::<alloc::vec::Vec<u8>>", "core::ptr::drop_in_place::<…>"},
        {"core::ptr::<impl *const T>::is_null", "core::ptr::<impl *const T>::is_null"},
        {"If<((1)>(2)), &(A::operator<(A))>::get()", "If<…>::get()"},
        {"decltype (a.b()) call<A>(A)", "decltype (…) call<…>(…)"},
        {"cut<short", "cut<short"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = short_name(cases[i][0]);
        cr_expect_str_eq(name, cases[i][1]);
    }
}

Test(short_name, a_bare_name_starts_at_the_function_or_its_scope)
{
    static const char *const cases[][3] = {
        {"(below main)", "(below main)", "(below main)"},
        {"??? (libc.so.6)", "??? (libc.so.6)", "??? (libc.so.6)"},
        {"void std::d::Executor<a::b, true>::dfs(int) const", "dfs", "Executor::dfs"},
        {"std::vector<int> const& make<int>(int)", "make", "make"},
        {"(anonymous namespace)::run()", "run", "(anonymous namespace)::run"},
        {"a::B::operator new(unsigned long)", "operator new", "B::operator new"},
        {"a::B<int>::operator<(B const&)", "operator<", "B::operator<"},
        {"a::f(int) const::{lambda(int)#1}::operator()(int) const", "f::{lambda#1}::operator()",
         "a::f::{lambda#1}::operator()"},
        {"f(int) [clone .cold]", "f [clone .cold]", "f [clone .cold]"},
        {"<a::Vec<T> as b::Drop>::drop", "drop", "Vec::drop"},
        {"core::ptr::drop_in_place::<a::B>", "drop_in_place", "ptr::drop_in_place"},
        {"Shop\\Model\\Stock::has", "has", "Stock::has"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t scopes = 0; scopes < 2; scopes++) {
            g_autofree char *name = bare_name(cases[i][0], scopes);
            cr_expect_str_eq(name, cases[i][1 + scopes]);
        }
    }
}
