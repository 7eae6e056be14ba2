/* pytest-benchmark's tests and Python scripts, with the project's virtualenv. */
#include "workflow/init/finders.h"

#include "model/table/table.h"

static const char *find_virtualenv(void)
{
    static const char *const names[] = {".venv", "venv", "env"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *marker = g_build_filename(names[i], "pyvenv.cfg", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return names[i];
    }
    return NULL;
}

/* With its lock file copied too, a change of that file leaves both sides the same packages. */
static void use_virtualenv(Survey *survey, Settings *settings, const char *virtualenv)
{
    proposal_set(settings, KEY_interpreter, "%s/bin/python", virtualenv);
    proposal_set(settings, KEY_copy, "%s", virtualenv);
    for (const char *const *lock =
             NAMES("uv.lock", "poetry.lock", "Pipfile.lock", "pdm.lock", "requirements.txt");
         *lock; lock++)
        if (survey_has_file(survey, *lock))
            proposal_set(settings, KEY_copy, "%s", *lock);
    texts_add(survey->setup, "python3 -m venv %s", virtualenv);
}

static void complete(Survey *survey, Settings *settings, const char *path G_GNUC_UNUSED,
                     const Framework *framework G_GNUC_UNUSED)
{
    static FixedRegex in_source_folder = {.pattern = "\\Asrc/.*\\.py\\z"};
    static FixedRegex is_package = {.pattern = "(?m)^\\[(?:project|build-system)\\]"};
    static FixedRegex has_extension = {.pattern = "\\bext_modules\\b"};
    const char *virtualenv = find_virtualenv();
    g_autofree char *python =
        virtualenv ? g_strconcat(virtualenv, "/bin/python", NULL) : g_strdup("python3");
    if (virtualenv)
        use_virtualenv(survey, settings, virtualenv);
    /* An installed copy of the project would give every revision the same code. */
    g_autoptr(GPtrArray) sources = survey_list(survey, &in_source_folder);
    proposal_set(settings, KEY_env, "PYTHONPATH=%s", sources->len > 0 ? "src:." : ".");
    bool is_built = file_matches("setup.py", &has_extension);
    if (is_built)
        proposal_set(settings, KEY_build, "%s setup.py build_ext --inplace", python);
    texts_add(survey->setup, "%s -m pip install pytest-benchmark%s%s%s", python,
              is_built ? " setuptools" : "",
              survey_has_file(survey, "requirements.txt") ? " -r requirements.txt" : "",
              survey_has_file(survey, "setup.py") || file_matches("pyproject.toml", &is_package)
                  ? " -e ."
                  : "");
}

bool find_python(Survey *survey, GError **error G_GNUC_UNUSED)
{
    static FixedRegex extension = {.pattern = "\\.py\\z"};
    static FixedRegex harness = {.pattern = "(?m)^(?:import|from) (?:pyperf|perfplot|asv)\\b"};
    static const Toolchain toolchain = {
        "uses: actions/setup-python@v6\n        with:\n          python-version: \"3.13\"",
        "python:3.13", "python3-pip python3-venv"};
    scripts_propose(survey,
                    &(ScriptKind){&extension, {&framework_pytest}, &harness, &toolchain, complete});
    return true;
}
