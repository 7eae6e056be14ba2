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
        {"x --key S3S3S3S3 --key=S3S3S3S3 -key 'S3 S3'", "x --key # --key=# -key '#'"},
        {"x --cookie a=S3 '--cookie=a=S3; b=S3' y", "x --cookie # '--cookie=#' y"},
        {"x -H 'Cookie: a=\"S3\"; token=S3; b=S3' y", "x -H 'Cookie: #' y"},
        {"x -H 'Set-Cookie: a=S3; Path=/' -H Cookie:a=S3 y", "x -H 'Set-Cookie: #' -H Cookie:# y"},
        {"sh -c 'x -H \"Cookie: a=S3; b=S3\" y'", "sh -c 'x -H \"Cookie: #\" y'"},
        {"sh -c 'x -H '\\''Cookie: a=S3; b=S3'\\'' y'", "sh -c 'x -H '\\''Cookie: #'\\'' y'"},
        {"x -H Cookie:\\ a=S3;\\ b=S3 y", "x -H Cookie:\\ # y"},
        {"> Authorization: Bearer S3", "> Authorization: #"},
        {"> X-Api-Key: S3", "> X-Api-Key: #"},
        {"x 'http://h/?key=S3S3S3S3&n=1&sig=S3%2B'", "x 'http://h/?key=#&n=1&sig=#'"},
        {"x '/a?X-Amz-Signature=S3S3S3S3&PHPSESSID=S3S3S3S3'",
         "x '/a?X-Amz-Signature=#&PHPSESSID=#'"},
        {"/bin/mysql -u me -pS3 db", "/bin/mysql -u me -p# db"},
        {"mysqldump '-pS3 $S3' db", "mysqldump '-p#' db"},
        {"sshpass -p S3 ssh -p 22 h", "sshpass -p # ssh -p 22 h"},
        {"redis-cli -p 1 -a S3 get a", "redis-cli -p 1 -a # get a"},
        {"curl -b a=S3 -b 'b=S3; c=S3' -su me:1234 h", "curl -b # -b '#' -su me:# h"},
        {"curl -u 'me:S3 S3' h", "curl -u 'me:#' h"},
        {"sh -c 'curl -u '\\''me:S3'\\'' h'", "sh -c 'curl -u '\\''me:#'\\'' h'"},
        {"x --token $'S3\\nS3' y", "x --token #'#' y"},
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
                   "token file.txt", "x --password --verbose", "docker run -u 1000:1000 x",
                   "sort --key 2 --key=3,3nr --key name: failed", "x --sort-key timestamp",
                   "x --cookie-jar cookies.txt --no-cookies bench.php '/?key=a&sig=1'",
                   "cookie: failed: it exited with 1", "mysql -p db -P3306",
                   "sh -c 'mysql db | tar -pxf a; mkdir -pv b'", "gcc -pthread -pipe",
                   "sk-learn-benchmark-of-the-large-kind.py npm_install_with_a_cold_cache");
         *text; text++) {
        g_autofree char *masked = secrets_mask(*text);
        cr_expect_str_eq(masked, *text, "%s", masked);
    }
}

Test(secrets, tokens_are_known_by_their_prefix)
{
    for (const char *const *prefix =
             NAMES("ghp_", "ghs_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xapp-", "sk_live_",
                   "whsec_", "sk-", "sk-proj-", "sk-ant-api03-", "AIza", "ya29.", "npm_", "hf_",
                   "pypi-Ag", "eyJa.eyJb.");
         *prefix; prefix++) {
        g_autofree char *body = g_strnfill(36, 'Q');
        g_autofree char *text = g_strconcat("x -t=", *prefix, body, " y", NULL);
        g_autofree char *masked = secrets_mask(text);
        cr_expect(g_pattern_match_simple("x -t=??????? y", masked), "%s", masked);
    }
    g_autofree char *key = g_strconcat("AKIA", "QQQQQQQQ", "QQQQQQQQ", NULL);
    g_autofree char *masked = secrets_mask(key);
    cr_expect_null(strchr(masked, 'Q'));
}

Test(secrets, a_name_that_was_masked_in_part_ends_up_the_same)
{
    g_autofree char *pair = secrets_mask("token=S3");
    g_autofree char *stored = g_strdup_printf("x 'Cookie: a=S3; %s'", pair);
    g_autofree char *from_stored = secrets_mask(stored);
    g_autofree char *from_typed = secrets_mask("x 'Cookie: a=S3; token=S3'");
    cr_assert_str_eq(from_stored, from_typed);
    cr_assert_null(strstr(from_typed, "S3"));
}

Test(secrets, no_cut_of_the_output_shows_a_part_of_one)
{
    g_autoptr(Secrets) secrets = secrets_new();
    secrets_add_command(secrets, "x --password 'QW'\\''ER' -H 'Cookie: a=TYUI; b=OPAS'");
    secrets_add_environment(secrets, (char *[]){"MY_TOKEN=DFGHJKLZ\nXCVBNMQQ", "A=pg://u:WWEE@h",
                                                "OLDPWD=/usr", "AUTH=true", "B=plain", NULL});
    Slice output = slice_of("QW'ER OPAS DFGHJKLZ\nXCVBNMQQ WWEE DFGHJKLZ... /usr true plain");
    for (size_t start = 0; start <= output.length; start++)
        for (size_t end = start; end <= output.length; end++) {
            g_autoptr(GString) quoted =
                secrets_quote(secrets, output, (Slice){output.start + start, end - start});
            cr_assert_null(strpbrk(quoted->str, G_CSET_A_2_Z), "%s", quoted->str);
        }
    g_autoptr(GString) whole = secrets_quote(secrets, output, output);
    cr_assert(g_str_has_suffix(whole->str, "... /usr true plain"));
}

Test(secrets, a_value_that_is_cut_from_its_label_is_masked)
{
    g_autoptr(Secrets) none = secrets_new();
    Slice output = slice_of("got token=QWERTY, then failed");
    g_autoptr(GString) quoted = secrets_quote(none, output, slice_skip(output, 12));
    cr_assert(g_pattern_match_simple("???????, then failed", quoted->str), "%s", quoted->str);
}
