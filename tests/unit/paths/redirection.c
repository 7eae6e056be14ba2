#include "support.h"

#include "paths/redirection.h"

static size_t read_link(const char *path, char target[REDIRECTION_PATH_SIZE])
{
    static const char *const links[][2] = {
        {"/site/shop", "/home/shop/lib"},
        {"/site/near", "../home/shop"},
        {"/site/loop", "loop"},
        {"/a/shop/out", "../data"},
        {"/home/shop/own", "/etc"},
        {"/dev/stdin", "/proc/self/fd/0"},
        {"/proc/self/fd/0", "/home/shop/input"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        if (strcmp(path, links[i][0]) == 0)
            return g_strlcpy(target, links[i][1], REDIRECTION_PATH_SIZE);
    return 0;
}

static const char *const shared[] = {"/home/shop/.git/objects", NULL};
static const Redirection redirection = {"/home/shop", "/a/shop", shared, read_link};

Test(redirection, follows_a_path_as_the_kernel_would)
{
    static const struct {
        const char *start, *path;
        bool follows_link;
        const char *expected; /* NULL if it stays as it is */
    } cases[] = {
        {"", "/home/shop", true, "/a/shop"},
        {"", "//home/./shop/lib/", true, "/a/shop/lib/"},
        {"", "/home/shopping/x", true, NULL},
        {"", "/home/shop/../data", true, NULL},
        {"", "/../home/other/../shop/x", true, "/a/shop/x"},
        {"/home", "shop/x", true, "/a/shop/x"},
        {"/", "home/shop/x", true, "/a/shop/x"},
        {"/a/shop", "lib/x", true, NULL},
        {"", "/site/shop", true, "/a/shop/lib"},
        {"", "/site/shop", false, NULL},
        {"", "/site/shop/", false, "/a/shop/lib/"},
        {"", "/site/shop/../x", false, "/a/shop/x"},
        {"/site", "near/x", false, "/a/shop/x"},
        {"", "/home/shop/out/x", true, "/home/data/x"},
        {"", "/home/shop/own/x", true, "/a/shop/own/x"},
        {"", "/home/shop/.git/objects/ab", true, NULL},
        {"", "/home/shop/.git/index", true, "/a/shop/.git/index"},
        {"", "/site/loop", true, NULL},
        {"", "/proc/self/root/home/shop/x", true, "/a/shop/x"},
        {"", "/dev/stdin", true, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char resolved[REDIRECTION_PATH_SIZE];
        g_strlcpy(resolved, cases[i].start, sizeof resolved);
        bool changed =
            redirection_resolve(&redirection, cases[i].path, cases[i].follows_link, resolved);
        cr_assert_eq(g_strcmp0(changed ? resolved : NULL, cases[i].expected), 0, "%s",
                     cases[i].path);
    }
}

Test(redirection, gives_no_other_file_for_a_path_that_is_too_long)
{
    g_autofree char *slashes = g_strnfill(REDIRECTION_PATH_SIZE - 20, '/');
    g_autofree char *name = g_strnfill(2 * REDIRECTION_PATH_SIZE, 'x');
    g_autofree char *path = g_strconcat("/site/shop/", name, slashes, NULL);
    char resolved[REDIRECTION_PATH_SIZE] = "";
    cr_assert(redirection_resolve(&redirection, path, true, resolved));
    cr_assert_str_empty(resolved);
}
