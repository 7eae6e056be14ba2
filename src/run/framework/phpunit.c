/* The tests of PHPUnit. Our own PHP code starts it, to list them and to run each. */
#include "base/assets.h"
#include "base/regex.h"
#include "model/table/table.h"
#include "run/framework/framework.h"

static bool searches(const char *file)
{
    return g_str_has_suffix(file, "Test.php");
}

/* A phar loads all of its classes at once, and Symfony's bridge has a PHPUnit of its own. */
static bool is_launcher(const char *file, Slice content)
{
    return g_str_has_suffix(file, "/phpunit") &&
           (slice_contains(content, "PHPUNIT_COMPOSER_INSTALL") ||
            slice_contains(content, "phpunit/phpunit/phpunit")) &&
           !slice_contains(content, "__HALT_COMPILER") &&
           !slice_contains(content, "simple-phpunit");
}

static bool recognises(const char *file, Slice content, char *const *arguments G_GNUC_UNUSED)
{
    static FixedRegex class = {
        .pattern = "(?m)^(?:<\\?php)?[ \\t]*(?:final )?class \\w+Test\\s+extends\\b"};
    return searches(file) ? regex_matches(&class, content, NULL) : is_launcher(file, content);
}

static bool is_helper(const char *file)
{
    return g_str_has_suffix(file, "/bootstrap.php") || g_str_has_suffix(file, "/autoload.php") ||
           g_str_has_suffix(file, "TestCase.php") || searches(file);
}

static bool list(const FrameworkQuery *query, GPtrArray *cases, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "-r", FRAMEWORK_PHP_CODE(asset_phpunit_php), "--", query->file,
                            NULL);
    g_strv_builder_addv(words, (const char **)query->arguments);
    return framework_ask_script(query, words, 1, cases, error);
}

const Framework framework_phpunit = {
    .name = "PHPUnit",
    .recognises = recognises,
    .searches = searches,
    .is_helper = is_helper,
    .list = list,
    .php_code = FRAMEWORK_PHP_CODE(asset_phpunit_php),
    .if_nothing_counts =
        "its class runs tests in a way of its own, or its PHP is static and stripped"};
