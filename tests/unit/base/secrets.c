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
        {"sh -c 'x --token='\\''S3 S3'\\'' y'", "sh -c 'x --token='\\''#'\\'' y'"},
        {"sh -c 'x --password '\\''S3'\\'''", "sh -c 'x --password '\\''#'\\'''"},
        {"sh -c 'PGPASSWORD=S3 psql -f a'", "sh -c 'PGPASSWORD=# psql -f a'"},
        {"SECRET_KEY_BASE=S3 GITHUB_TOKEN_2=S3 STRIPE_KEY=S3",
         "SECRET_KEY_BASE=# GITHUB_TOKEN_2=# STRIPE_KEY=#"},
        {"x --pass=S3 --dbpass=S3 --pwd=S3 --jwt S3 -ume:S3",
         "x --pass=# --dbpass=# --pwd=# --jwt # -ume:#"},
        {"x '--header=Authorization:Bearer S3'", "x '--header=Authorization:#'"},
        {"x '{\"password\": \"S3\", \"n\": 1}'", "x '{\"password\": \"#\", \"n\": 1}'"},
        {"x https://0123456789abcdefS3@h/ pg://u:S3/S3@h/a", "x https://#@h/ pg://u:#@h/a"},
        {"a (token=S3, size=1)", "a (token=#, size=1)"},
    };
    g_autoptr(GRegex) mask = g_regex_new("\\*{3}[0-9a-f]{4}", 0, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *masked = secrets_mask(cases[i][0]);
        g_autofree char *shape = g_regex_replace_literal(mask, masked, -1, 0, "#", 0, NULL);
        g_autofree char *again = secrets_mask(masked);
        cr_expect_str_eq(shape, cases[i][1], "%s", masked);
        cr_expect_str_eq(again, masked, "%s", again);
    }
}

Test(secrets, other_words_stay)
{
    for (const char *const *text =
             NAMES("x --tokens=5 --tokenizer=fast --author=me", "sort --key=2 -u a",
                   "x --token-file=a --passes=3 --print-after-pass=inline",
                   "x --max-token 157 --two-pass a.y4m --no-auth b.php PWD=/a",
                   "ssh://git@h/a (max_token=5, sort_key=a)", "x http://h:80/a@b git@h:a",
                   "token file.txt", "x --password --verbose", "docker run -u 1000:1000 x");
         *text; text++) {
        g_autofree char *masked = secrets_mask(*text);
        cr_expect_str_eq(masked, *text, "%s", masked);
    }
}
