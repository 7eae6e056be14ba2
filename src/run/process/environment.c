#include "run/process/environment.h"

#include "base/secrets.h"
#include "run/process/executable.h"

#include <sys/statvfs.h>
#include <unistd.h>

/* Every variable costs instructions, so the set and its order are fixed. */
static const char *const fixed_variables[][2] = {
    {"SHELL", "/bin/sh"},
    {"LC_ALL", "C.UTF-8"},
    {"TZ", "UTC"},
    {"PYTHONHASHSEED", "0"},
    {"PYTHONDONTWRITEBYTECODE", "1"},
    {"PERL_HASH_SEED", "0"},
    {"PERL_PERTURB_KEYS", "0"},
};

/* Without these, other code would run. Rows record them. */
static const char *const kept_variables[] = {
    "LD_PRELOAD",       "LD_LIBRARY_PATH",  "GLIBC_TUNABLES", "VALGRIND_LIB",   "PHPRC",
    "PHP_INI_SCAN_DIR", "USE_ZEND_ALLOC",   "XDEBUG_MODE",    "PYTHONPATH",     "PYTHONHOME",
    "PYTHONUSERBASE",   "PYTHONNOUSERSITE", "PYTHONSAFEPATH", "PYTHONOPTIMIZE", "PYTHONMALLOC",
    "RUBYLIB",          "RUBYOPT",          "GEM_HOME",       "GEM_PATH",       "BUNDLE_GEMFILE",
    "BUNDLE_PATH",      "PERL5LIB",         "PERLLIB",        "PERL5OPT",       "NODE_PATH",
    "NODE_OPTIONS",     "LUA_PATH",         "LUA_CPATH",      "CLASSPATH",      NULL,
};

/* These choose an interpreter, which rows record by itself. */
static const char *const version_variables[] = {
    "PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT", "RBENV_VERSION", "JAVA_HOME", NULL,
};

static char **keep_variables(char **environment, const char *const *names)
{
    for (; *names; names++) {
        const char *value = g_getenv(*names);
        if (value && *value)
            environment = g_environ_setenv(environment, *names, value, TRUE);
    }
    return environment;
}

static bool has_room(const char *folder)
{
    struct statvfs status;
    return access(folder, W_OK | X_OK) == 0 && statvfs(folder, &status) == 0 &&
           (status.f_bavail > 0 || status.f_blocks == 0);
}

static char **clean_environment(const char *lead_folder)
{
    g_autofree char *path =
        lead_folder ? g_strconcat(lead_folder, ":", STANDARD_PATH, NULL) : g_strdup(STANDARD_PATH);
    char **environment = g_environ_setenv(NULL, "PATH", path, TRUE);
    environment = g_environ_setenv(environment, "HOME", g_get_home_dir(), TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_variables); i++)
        environment =
            g_environ_setenv(environment, fixed_variables[i][0], fixed_variables[i][1], TRUE);
    environment = keep_variables(keep_variables(environment, kept_variables), version_variables);
    /* Valgrind needs a temporary folder too. The variable is left out where it can be, as it
     * changes counts. */
    if (!has_room("/tmp"))
        environment = g_environ_setenv(environment, "TMPDIR", g_get_tmp_dir(), TRUE);
    return environment;
}

static bool apply(char ***environment, const Setting *setting, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(setting->value, "=", 2);
    if (!parts[0] || !*parts[0] || strpbrk(parts[0], " \t"))
        return error_set(error, "%s: give NAME or NAME=VALUE, with no space in the name",
                         setting->origin);
    const char *value = parts[1] ? parts[1] : g_getenv(parts[0]);
    if (!value)
        return setting_reject(setting, error, "is not set; export it, or give NAME=VALUE");
    *environment = g_environ_setenv(*environment, parts[0], value, TRUE);
    return true;
}

static bool apply_all(char ***environment, const Settings *settings, GError **error)
{
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_env, &position));)
        if (!apply(environment, setting, error))
            return false;
    return true;
}

char **environment_of_caller(const Settings *settings)
{
    char **environment = g_get_environ();
    apply_all(&environment, settings, NULL);
    return environment;
}

char **environment_build(const Settings *settings, const char *lead_folder, GError **error)
{
    g_auto(GStrv) environment =
        settings_flag(settings, KEY_keep_env) ? g_get_environ() : clean_environment(lead_folder);
    if (!apply_all(&environment, settings, error))
        return NULL;
    return g_steal_pointer(&environment);
}

const char *environment_search_path(const Settings *settings)
{
    const char *path = g_getenv("PATH");
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_env, &position));)
        if (g_str_has_prefix(setting->value, "PATH="))
            path = setting->value + strlen("PATH=");
    return path ? path : STANDARD_PATH;
}

static char *join_paths(const char *first, const char *rest)
{
    return g_strconcat(first, *first && rest && *rest ? ":" : "", rest, NULL);
}

char **environment_preload(char **environment, const char *library)
{
    g_auto(GStrv) rest = g_environ_unsetenv(g_strdupv(environment), "LD_PRELOAD");
    /* LD_PRELOAD splits at spaces, but LD_LIBRARY_PATH does not. */
    if (strchr(library, ' ')) {
        g_autofree char *folder = g_path_get_dirname(library);
        g_autofree char *folders = join_paths(folder, g_environ_getenv(rest, "LD_LIBRARY_PATH"));
        rest = g_environ_setenv(rest, "LD_LIBRARY_PATH", folders, TRUE);
        library = strrchr(library, '/') + 1;
    }
    /*
     * First, because the loader reads past its end, and the last variable has random bytes there.
     */
    g_autofree char *libraries = join_paths(library, g_environ_getenv(environment, "LD_PRELOAD"));
    g_autofree char *variable = g_strconcat("LD_PRELOAD=", libraries, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, variable);
    g_strv_builder_addv(builder, (const char **)rest);
    return g_strv_builder_end(builder);
}

char *environment_hint(char **environment, const char *output)
{
    g_auto(GStrv) names = g_listenv();
    const char *suspect = NULL;
    for (char **name = names; *name; name++) {
        if (g_environ_getenv(environment, *name))
            continue;
        if (strlen(*name) > strlen("PWD") && strstr(output, *name))
            suspect = *name;
        else if (!suspect)
            suspect = "NAME";
    }
    if (!suspect)
        return NULL;
    return g_strdup_printf("it ran in a clean environment; if it needs a variable, pass --env %s",
                           suspect);
}

static void describe_variable(const char *name, const char *value, CheckoutPaths checkout,
                              Setup *setup)
{
    g_autofree char *assignment = g_strconcat(name, "=", value, NULL);
    g_autofree char *restored = checkout_paths_restore(checkout, assignment);
    g_autofree char *masked = secrets_mask(restored);
    if (value && *value && strchr(masked, '=') && strcmp(assignment, "XDEBUG_MODE=off") != 0)
        setup_set(setup, name, strchr(masked, '=') + 1);
}

void environment_describe(char **environment, CheckoutPaths checkout, Setup *setup)
{
    for (const char *const *name = kept_variables; *name; name++)
        describe_variable(*name, g_environ_getenv(environment, *name), checkout, setup);
}

void environment_describe_given(const Settings *settings, CheckoutPaths checkout, Setup *setup)
{
    size_t position = 0;
    for (const Setting *setting; (setting = settings_next(settings, KEY_env, &position));) {
        g_auto(GStrv) parts = g_strsplit(setting->value, "=", 2);
        g_autofree char *restored = checkout_paths_restore(checkout, setting->value);
        /* A value that is passed on may be a job's number, and new each time. Any may be a secret.
         */
        if (!parts[1] || !*parts[1] || g_strv_contains(kept_variables, parts[0]))
            continue;
        if (strlen(parts[1]) == 1)
            setup_set(setup, parts[0], parts[1]);
        else
            setup_set_hash(setup, parts[0], slice_of(restored));
    }
}
