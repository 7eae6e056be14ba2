/* The benchmarks of vitest and tinybench, and Node scripts, with the packages of npm and its kin.
 */
#include "workflow/init/finders.h"

#include <jansson.h>

typedef struct {
    const char *lock, *program, *install;
} Manager;

/* The last is for a project with no lock file. */
static const Manager managers[] = {
    {"package-lock.json", "npm", "npm ci"},
    {"npm-shrinkwrap.json", "npm", "npm ci"},
    {"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"},
    {"yarn.lock", "yarn", "yarn install --frozen-lockfile"},
    {NULL, "npm", "npm install --no-package-lock"},
};

static void complete(Survey *survey, Settings *settings)
{
    json_auto_t *manifest = json_load_file("package.json", 0, NULL);
    const Manager *manager = managers;
    while (manager->lock && !survey_has_file(survey, manager->lock))
        manager++;
    if (strcmp(manager->program, "npm") != 0)
        texts_add(survey->setup, "npm install --global --force %s",
                  json_object_get(manifest, "packageManager") ? "corepack && corepack enable"
                                                              : manager->program);
    bool has_packages = manager->lock || json_object_get(manifest, "dependencies") ||
                        json_object_get(manifest, "devDependencies");
    g_autoptr(GString) build = g_string_new("");
    if (has_packages && !scripts_copy_packages(survey, settings, "node_modules",
                                               manager->lock != NULL, manager->install))
        g_string_append(build, manager->install);
    if (json_object_get(json_object_get(manifest, "scripts"), "build"))
        g_string_append_printf(build, "%s%s run build", build->len > 0 ? " && " : "",
                               manager->program);
    if (build->len > 0)
        proposal_set(settings, KEY_build, "%s", build->str);
}

bool find_node(Survey *survey, GError **error G_GNUC_UNUSED)
{
    static FixedRegex extension = {.pattern = "\\.[cm]?[jt]sx?\\z"};
    static FixedRegex harness = {
        .pattern =
            "(?:\\bfrom|\\brequire\\s*\\()\\s*['\"](?:benchmark|benny|mitata|bench-node)['\"]"};
    static const Toolchain toolchain = {
        "uses: actions/setup-node@v6\n        with:\n          node-version: 24", "node:24",
        "nodejs npm"};
    scripts_propose(
        survey,
        &(ScriptKind){
            &extension, {&framework_vitest, &framework_tinybench}, &harness, &toolchain, complete});
    return true;
}
