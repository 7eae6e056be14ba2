/* phpbench's classes and PHP scripts, with Composer's packages. */
#include "workflow/init/finders.h"

#define INSTALL "composer install --no-interaction --no-progress"

static void complete(Survey *survey, Settings *settings, const char *path G_GNUC_UNUSED,
                     const Framework *framework G_GNUC_UNUSED)
{
    if (!survey_has_file(survey, "composer.json"))
        return;
    bool is_copied = scripts_copy_packages(survey, settings, "vendor",
                                           survey_has_file(survey, "composer.lock"), INSTALL);
    /* A copied autoloader would list the work tree's classes, and may lack the benchmarks'. */
    proposal_set(settings, KEY_build, "%s",
                 is_copied ? "composer dump-autoload --dev --no-interaction" : INSTALL);
}

bool find_php(Survey *survey, GError **error G_GNUC_UNUSED)
{
    static FixedRegex extension = {.pattern = "\\.php\\z"};
    static const Toolchain toolchain = {.packages = "composer php-cli php-mbstring php-xml unzip"};
    scripts_propose(survey,
                    &(ScriptKind){&extension, {&framework_phpbench}, NULL, &toolchain, complete});
    return true;
}
