#include "support.h"

#include "base/secrets.h"

Test(secrets, are_masked_once)
{
    static const char *const cases[][2] = {
        {"x --token=S3 -n 5", "x --token=# -n 5"},
        {"x --api-key S3 file", "x --api-key # file"},
        {"x --db-password='S3 S3' y", "x --db-password='#' y"},
        {"x '--secret=S3 S3'\\''S3' y", "x '--secret=#' y"},
        {"x --password 'S3 S3' y", "x --password '#' y"},
        {"x --password=S3\\ S3 y", "x --password=# y"},
        {"env AWS_SECRET_ACCESS_KEY=S3 DB_PASS=S3 x", "env AWS_SECRET_ACCESS_KEY=# DB_PASS=# x"},
        {"sh -c 'x --Token=S3; y'", "sh -c 'x --Token=#; y'"},
        {"x 'https://h/a?access_token=S3&n=1'", "x 'https://h/a?access_token=#&n=1'"},
        {"x 'mysql:host=h;password=S3;port=1'", "x 'mysql:host=h;password=#;port=1'"},
        {"x redis://:S3@h pg://me:S3@S3@h:1/a", "x redis://:#@h pg://me:#@h:1/a"},
        {"curl -H 'Authorization: Bearer S3' -u me:S3", "curl -H 'Authorization: #' -u me:#"},
        {"a (token=S3, size=1)", "a (token=#, size=1)"},
    };
    g_autoptr(GRegex) mask = g_regex_new("\\*{3}[0-9a-f]{4}", 0, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *masked = secrets_mask(cases[i][0]);
        g_autofree char *shape = g_regex_replace_literal(mask, masked, -1, 0, "#", 0, NULL);
        g_autofree char *again = secrets_mask(masked);
        cr_expect(secrets_appear_in(cases[i][0]), "%s", cases[i][0]);
        cr_expect_str_eq(shape, cases[i][1], "%s", masked);
        cr_expect_str_eq(again, masked, "%s", again);
    }
}

Test(secrets, other_words_stay)
{
    for (const char *const *text =
             NAMES("x --tokens=5 --tokenizer=fast --author=me", "sort --key=2 -u a",
                   "x --token-file=a --passes=3 --pass=inline", "x http://h:80/a@b git@h:a",
                   "token file.txt", "x --password --verbose", "docker run -u 1000:1000 x");
         *text; text++) {
        g_autofree char *masked = secrets_mask(*text);
        cr_expect_str_eq(masked, *text, "%s", masked);
    }
}
