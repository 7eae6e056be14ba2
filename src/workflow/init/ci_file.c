#include "workflow/init/files.h"

#include "base/text.h"
#include "model/table/table.h"
#include "run/git/commits.h"
#include "run/git/git.h"
#include "run/git/remote.h"

/* The remote of the clone that benchcli was built from, or "". The Makefile defines it. */
extern const char build_origin[];

#define GITLAB_FILE ".gitlab-ci.yml"
#define GITLAB_PART ".gitlab/benchcli.yml"

void ci_file_clear(CiFile *file)
{
    g_free(file->path);
    g_free(file->text);
}

/* Returns the host, and sets `*path`. Both are "" if the remote is not on a server. */
static char *split_remote(const char *remote, char **path)
{
    g_autofree char *address = remote ? remote_web_address(remote) : NULL;
    g_auto(GStrv) parts = g_strsplit(address ? address : "///", "/", 4);
    *path = g_strdup(parts[3]);
    return g_strdup(parts[2]);
}

static char *find_default_branch(const Survey *survey)
{
    g_autofree char *usual = commits_default_branch(survey->tree, NULL);
    g_autofree char *name =
        usual ? git_ask(survey->tree, NAMES("rev-parse", "--abbrev-ref", usual), NULL) : NULL;
    Slice rest = slice_of(name && name_is_plain(name) ? name : "main");
    slice_take_prefix(&rest, "origin/");
    return slice_copy(rest);
}

/* With `image`, the toolchains that it lacks are added. "" if there is nothing to install. */
static char *make_apt_command(const Survey *survey, const char *image)
{
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; image && i < survey->toolchains->len; i++) {
        const Toolchain *toolchain = survey->toolchains->pdata[i];
        if (g_strcmp0(toolchain->image, image) != 0)
            g_string_append_printf(names, " %s", toolchain->packages);
    }
    for (size_t i = 0; i < survey->packages->len; i++)
        g_string_append_printf(names, " %s", (const char *)survey->packages->pdata[i]);
    const char *sudo = image ? "" : "sudo ";
    return names->len > 0 ? g_strdup_printf("%sapt-get -q update && %sapt-get -qy install%s", sudo,
                                            sudo, names->str)
                          : g_strdup("");
}

static void append_github_setup(GString *text, const Survey *survey)
{
    g_autoptr(GString) steps = g_string_new("");
    for (size_t i = 0; i < survey->toolchains->len; i++) {
        const Toolchain *toolchain = survey->toolchains->pdata[i];
        if (toolchain->github_step)
            g_string_append_printf(steps, "      - %s\n", toolchain->github_step);
    }
    g_autofree char *apt = make_apt_command(survey, NULL);
    if (*apt)
        g_string_append_printf(steps, "      - run: %s\n", apt);
    for (size_t i = 0; i < survey->setup->len; i++) {
        g_string_append_printf(steps, "      - run: %s\n", (const char *)survey->setup->pdata[i]);
        if (*survey->prefix)
            g_string_append_printf(steps, "        working-directory: \"%s\"\n", survey->prefix);
    }
    if (steps->len > 0)
        g_string_append_printf(text,
                               "      - uses: actions/checkout@v6\n"
                               "        with:\n"
                               "          persist-credentials: false\n"
                               "          submodules: recursive\n%s",
                               steps->str);
}

static char *make_github_text(const Survey *survey, const char *action)
{
    g_autofree char *branch = find_default_branch(survey);
    GString *text = g_string_new("");
    g_string_printf(text,
                    "name: Benchmarks\n"
                    "on:\n"
                    "  pull_request:\n"
                    "  # Only what this branch caches is shared by all pull requests.\n"
                    "  push:\n"
                    "    branches: [\"%s\"]\n"
                    "permissions:\n"
                    "  contents: read\n"
                    "  pull-requests: write\n"
                    "concurrency:\n"
                    "  group: benchcli-${{ github.event.pull_request.number || github.sha }}\n"
                    "  cancel-in-progress: true\n"
                    "jobs:\n"
                    "  benchcli:\n"
                    "    runs-on: ubuntu-24.04\n"
                    "    steps:\n",
                    branch);
    append_github_setup(text, survey);
    g_string_append_printf(text, "      - uses: %s@v" PACKAGE_VERSION "\n", action);
    if (*survey->prefix)
        g_string_append_printf(text, "        with:\n          working-directory: \"%s\"\n",
                               survey->prefix);
    return g_string_free(text, FALSE);
}

static char *make_gitlab_text(const Survey *survey, const char *project)
{
    const char *image = NULL;
    for (size_t i = 0; !image && i < survey->toolchains->len; i++)
        image = ((const Toolchain *)survey->toolchains->pdata[i])->image;
    image = image ? image : "debian:12";
    GString *text = g_string_new("");
    g_string_printf(text,
                    "include:\n"
                    "  - component: $CI_SERVER_FQDN/%s/check@v" PACKAGE_VERSION "\n"
                    "    inputs:\n"
                    "      project: %s\n"
                    "      image: %s\n",
                    project, project, image);
    if (*survey->prefix)
        g_string_append_printf(text, "      working-directory: \"%s\"\n", survey->prefix);
    g_autofree char *apt = make_apt_command(survey, image);
    if (*apt || survey->setup->len > 0)
        g_string_append(text, "      setup:\n");
    if (*apt)
        g_string_append_printf(text, "        - %s\n", apt);
    for (size_t i = 0; i < survey->setup->len; i++)
        g_string_append_printf(text, "        - %s\n", (const char *)survey->setup->pdata[i]);
    return g_string_free(text, FALSE);
}

CiFile ci_file_make(const Survey *survey, const char *action)
{
    g_autofree char *remote = git_ask(survey->tree, NAMES("remote", "get-url", "origin"), NULL);
    g_autofree char *own_path = NULL;
    g_autofree char *origin_path = NULL;
    g_autofree char *host = split_remote(remote, &own_path);
    g_autofree char *origin_host = split_remote(build_origin, &origin_path);
    g_autofree char *pipeline = g_build_filename(survey->tree, GITLAB_FILE, NULL);
    bool has_pipeline = g_file_test(pipeline, G_FILE_TEST_EXISTS);
    bool is_gitlab = !strstr(host, "github") && (has_pipeline || strstr(host, "gitlab"));
    /* Both services look for it on their own server. */
    if (!action && *origin_host && strcmp(origin_host, *host ? host : "github.com") == 0)
        action = origin_path;
    const char *address = action ? action : ADDRESS_PLACEHOLDER;
    if (!is_gitlab)
        return (CiFile){g_strdup(".github/workflows/benchcli.yml"),
                        make_github_text(survey, address), NULL, action != NULL};
    return (CiFile){
        g_strdup(has_pipeline ? GITLAB_PART : GITLAB_FILE), make_gitlab_text(survey, address),
        has_pipeline ? "Add \"- local: " GITLAB_PART "\" under \"include:\" in " GITLAB_FILE "."
                     : NULL,
        action != NULL};
}
