/* The [[bench]] targets of Cargo's manifests, if they use Criterion.rs. */
#include "workflow/init/finders.h"

/* Cargo adds a hash to the program's name, so the build copies it to a fixed path. */
#define BUILD                                                                                      \
    "cp \"$(CARGO_PROFILE_BENCH_DEBUG=true CARGO_PROFILE_BENCH_STRIP=false cargo bench --no-run "  \
    "--message-format=json-render-diagnostics %s | sed -n "                                        \
    "'s|.*\"executable\":\"\\([^\"]*/deps/[^\"]*\\)\".*|\\1|p')\" %s"

static char *find_source(const char *folder, const char *table, const char *name)
{
    g_autoptr(GPtrArray) paths = text_find_all(table, "^\\s*path\\s*=\\s*[\"']([^\"']+)");
    if (paths->len > 0)
        return g_build_filename(folder, paths->pdata[0], NULL);
    g_autofree char *file = g_strdup_printf("%s/benches/%s.rs", folder, name);
    return g_file_test(file, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&file)
               : g_strdup_printf("%s/benches/%s/main.rs", folder, name);
}

static char *make_options(const char *manifest, const char *table, const char *name)
{
    GString *options = g_string_new("");
    g_string_printf(options, "--bench %s", name);
    g_autofree char *quoted = word_quote(manifest);
    if (strchr(manifest, '/'))
        g_string_append_printf(options, " --manifest-path %s", quoted);
    g_autoptr(GPtrArray) lists =
        text_find_all(table, "^\\s*required-features\\s*=\\s*\\[([^\\]]*)");
    g_autoptr(GPtrArray) features =
        text_find_all(lists->len > 0 ? lists->pdata[0] : "", "[\"']([\\w/+.-]+)[\"']");
    for (size_t i = 0; i < features->len; i++)
        g_string_append_printf(options, " --features %s", (const char *)features->pdata[i]);
    return g_string_free(options, FALSE);
}

static void propose(Survey *survey, const char *manifest, const char *table)
{
    static const Toolchain toolchain = {.image = "rust:1", .packages = "cargo"};
    static FixedRegex criterion = {.pattern = "\\b[Cc]riterion"};
    g_autoptr(GPtrArray) names = text_find_all(table, "^\\s*name\\s*=\\s*[\"'](\\w[\\w-]*)[\"']");
    if (names->len == 0)
        return;
    const char *name = names->pdata[0];
    g_autofree char *folder = g_path_get_dirname(manifest);
    g_autofree char *source = find_source(folder, table, name);
    if (!file_matches(source, &criterion)) {
        texts_add(survey->notes, "The bench %s of %s is left out, since it does not use Criterion.",
                  name, manifest);
        return;
    }
    bool is_top = strcmp(folder, ".") == 0;
    g_autofree char *program =
        g_strdup_printf("%s%s%s.bench", is_top ? "" : folder, is_top ? "" : "/", name);
    g_autofree char *quoted = word_quote(program);
    g_autofree char *options = make_options(manifest, table, name);
    Settings *settings = survey_propose(survey, name, framework_criterion.name, &toolchain);
    proposal_set(settings, KEY_script, "%s", program);
    if (!is_top)
        proposal_set(settings, KEY_folder, "%s", folder);
    proposal_set(settings, KEY_build, BUILD, options, quoted);
    /* Cargo follows every change, even of the compiler. */
    proposal_set(settings, KEY_incremental, "yes");
}

bool find_cargo(Survey *survey, GError **error G_GNUC_UNUSED)
{
    static FixedRegex name = {.pattern = "(?:\\A|/)Cargo\\.toml\\z"};
    g_autoptr(GPtrArray) manifests = survey_list(survey, &name);
    for (size_t i = 0; i < manifests->len; i++) {
        g_autofree char *text = file_text(manifests->pdata[i]);
        g_autoptr(GPtrArray) tables =
            text_find_all(text, "^\\[\\[bench\\]\\]((?s:.*?))(?=^\\[|\\z)");
        for (size_t j = 0; j < tables->len; j++)
            propose(survey, manifests->pdata[i], tables->pdata[j]);
    }
    return true;
}
