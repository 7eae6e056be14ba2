#include "support.h"

#include "run/git/remote.h"

Test(remote, has_a_web_address_without_the_login)
{
    static const char *const cases[][2] = {
        {"git@example.org:team/shop.git", "https://example.org/team/shop"},
        {"ssh://git@example.org:2222/team/sub/shop.git", "https://example.org/team/sub/shop"},
        {"https://user:p@ss@example.org:8443/team/shop/", "https://example.org:8443/team/shop"},
        {"http://example.org/shop", "http://example.org/shop"},
        {"/srv/git/shop.git", NULL},
        {"alias:shop.git", NULL},
        {"https://example.org/\"><script>", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *address = remote_web_address(cases[i][0]);
        cr_assert_eq(g_strcmp0(address, cases[i][1]), 0, "%s", cases[i][0]);
    }
}
