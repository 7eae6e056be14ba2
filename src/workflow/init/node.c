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

/* The folder of the nearest package.json above a script, or NULL for the top one. */
static char *find_inner_package(const Survey *survey, const char *path)
{
    for (const char *end = path + strlen(path); (end = memrchr(path, '/', (size_t)(end - path)));) {
        g_autofree char *manifest = g_strdup_printf("%.*s/package.json", (int)(end - path), path);
        if (survey_has_file(survey, manifest))
            return g_strndup(path, (size_t)(end - path));
    }
    return NULL;
}

static void add_step(GString *build, const char *step)
{
    g_string_append_printf(build, "%s%s", build->len > 0 ? " && " : "", step);
}

/* `folder` is empty for the top one. */
static const Manager *add_install(Survey *survey, Settings *settings, const char *folder,
                                  GString *build)
{
    const Manager *manager = managers;
    for (; manager->lock; manager++) {
        g_autofree char *lock = g_build_filename(folder, manager->lock, NULL);
        if (survey_has_file(survey, lock))
            break;
    }
    g_autofree char *path = g_build_filename(folder, "package.json", NULL);
    json_auto_t *manifest = json_load_file(path, 0, NULL);
    if (strcmp(manager->program, "npm") != 0)
        texts_add(survey->setup, "npm install --global --force %s",
                  json_object_get(manifest, "packageManager") ? "corepack && corepack enable"
                                                              : manager->program);
    bool has_packages = manager->lock || json_object_get(manifest, "dependencies") ||
                        json_object_get(manifest, "devDependencies");
    g_autofree char *quoted = word_quote(folder);
    g_autofree char *install = *folder
                                   ? g_strdup_printf("(cd ./%s && %s)", quoted, manager->install)
                                   : g_strdup(manager->install);
    g_autofree char *packages = g_build_filename(folder, "node_modules", NULL);
    if (has_packages &&
        !scripts_copy_packages(survey, settings, packages, manager->lock != NULL, install))
        add_step(build, install);
    return manager;
}

static void complete(Survey *survey, Settings *settings, const char *path,
                     const Framework *framework)
{
    g_autofree char *inner = find_inner_package(survey, path);
    /* vitest has to start in the folder of its own package. */
    if (inner && framework == &framework_vitest)
        proposal_set(settings, KEY_folder, "%s", inner);
    json_auto_t *manifest = json_load_file("package.json", 0, NULL);
    g_autoptr(GString) build = g_string_new("");
    const Manager *manager = add_install(survey, settings, "", build);
    if (json_object_get(json_object_get(manifest, "scripts"), "build")) {
        g_autofree char *step = g_strconcat(manager->program, " run build", NULL);
        add_step(build, step);
    }
    /* The top package's install covers its workspaces. */
    if (inner && !json_object_get(manifest, "workspaces") &&
        !survey_has_file(survey, "pnpm-workspace.yaml"))
        add_install(survey, settings, inner, build);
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
