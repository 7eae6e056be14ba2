#include "workflow/init/survey.h"

#include "base/text.h"
#include "model/table/table.h"
#include "run/git/export.h"
#include "run/git/folder_tree.h"
#include "run/git/git.h"
#include "run/process/process.h"
#include "run/revision/project.h"

static void proposal_free(void *data)
{
    Proposal *proposal = data;
    g_free(proposal->name);
    g_ptr_array_unref(proposal->settings);
    g_free(proposal);
}

static GPtrArray *texts_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

static bool is_foreign(const char *path)
{
    static FixedRegex folder = {
        .pattern = "(?i)(?:\\A|/)(?:\\.[^/]+|vendor(?:ed)?|node_modules|site-packages|deps|"
                   "(?:third|3rd)[_-]?party|extern(?:als?)?|testdata|fixtures)/"};
    return regex_matches(&folder, slice_of(path), NULL);
}

static void add_files(Survey *survey, char *const *paths)
{
    for (; *paths; paths++) {
        if (is_foreign(*paths) || !g_file_test(*paths, G_FILE_TEST_IS_REGULAR))
            continue;
        if (name_is_plain(*paths))
            g_ptr_array_add(survey->files, g_strdup(*paths));
        else if (path_speaks_of_benchmarks(*paths))
            texts_add(survey->notes, "%s has a name that needs quoting, and is left out.", *paths);
    }
}

Survey *survey_new(Interrupt *interrupt, GError **error)
{
    g_autoptr(Survey) survey = g_new(Survey, 1);
    *survey = (Survey){project_find_tree(error),
                       .files = texts_new(),
                       .file_set = g_hash_table_new(g_str_hash, g_str_equal),
                       .proposals = g_ptr_array_new_with_free_func(proposal_free),
                       .toolchains = g_ptr_array_new(),
                       .packages = texts_new(),
                       .setup = texts_new(),
                       .notes = texts_new(),
                       .interrupt = interrupt};
    if (!survey->tree || !interrupt_watch(interrupt, error) ||
        !(survey->prefix = git_ask(".", NAMES("rev-parse", "--show-prefix"), error)))
        return NULL;
    g_auto(GStrv) paths = git_ask_list(
        ".", NAMES("ls-files", "-z", "--cached", "--others", "--exclude-standard"), error);
    if (!paths)
        return NULL;
    add_files(survey, paths);
    for (size_t i = 0; i < survey->files->len; i++)
        g_hash_table_add(survey->file_set, survey->files->pdata[i]);
    return g_steal_pointer(&survey);
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    if (survey->scratch)
        folder_remove(survey->scratch);
    g_free(survey->scratch);
    g_free(survey->tree);
    g_free(survey->prefix);
    g_hash_table_unref(survey->file_set);
    GPtrArray *lists[] = {survey->files,    survey->proposals, survey->toolchains,
                          survey->packages, survey->setup,     survey->notes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_free(survey);
}

bool survey_has_file(const Survey *survey, const char *path)
{
    return g_hash_table_contains(survey->file_set, path);
}

GPtrArray *survey_list(const Survey *survey, FixedRegex *pattern)
{
    GPtrArray *paths = g_ptr_array_new();
    for (size_t i = 0; i < survey->files->len; i++)
        if (regex_matches(pattern, slice_of(survey->files->pdata[i]), NULL))
            g_ptr_array_add(paths, survey->files->pdata[i]);
    return paths;
}

static gboolean has_name(const void *proposal, const void *name)
{
    return strcmp(((const Proposal *)proposal)->name, name) == 0;
}

bool survey_has_proposed(const Survey *survey, const char *name)
{
    return g_ptr_array_find_with_equal_func(survey->proposals, name, has_name, NULL);
}

Settings *survey_propose(Survey *survey, const char *name, const char *what,
                         const Toolchain *toolchain)
{
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){g_strdup(name), what ? what : "its name", settings_new()};
    if (!what)
        texts_add(survey->notes, "Of those found by their name alone, remove any that needs "
                                 "arguments or runs for long.");
    for (unsigned number = 2; survey_has_proposed(survey, proposal->name) ||
                              g_strv_contains(NAMES("default", "defaults"), proposal->name);
         number++)
        text_replace(&proposal->name, g_strdup_printf("%s %u", name, number));
    g_ptr_array_add(survey->proposals, proposal);
    if (!g_ptr_array_find(survey->toolchains, toolchain, NULL))
        g_ptr_array_add(survey->toolchains, (void *)toolchain);
    return proposal->settings;
}

void proposal_set(Settings *settings, SettingKey key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    settings_add(settings, key, value, "");
}

void texts_add(GPtrArray *texts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_steal_pointer(&text));
}

char *survey_copy(Survey *survey, GError **error)
{
    if (survey->scratch)
        return g_build_filename(survey->scratch, survey->prefix, NULL);
    g_autoptr(Commit) head = commit_find(survey->tree, "HEAD", NULL);
    if (!head) {
        error_set(error, "this repository has no commit yet; commit the project first");
        return NULL;
    }
    g_autoptr(Overlay) changes = overlay_new();
    g_autoptr(GHashTable) copied = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return (survey->scratch = scratch_folder_new(error)) &&
                   git_export(survey->tree, head->id, survey->scratch, error) &&
                   overlay_add_changes(changes, survey->tree, error) &&
                   overlay_apply(changes, survey->tree, survey->scratch, copied, error)
               ? survey_copy(survey, error)
               : NULL;
}

static bool receive(Stream stream, Slice bytes, void *output)
{
    if (stream == STREAM_OUTPUT)
        g_string_append_len(output, bytes.start, (gssize)bytes.length);
    return true;
}

char *survey_ask(const Survey *survey, const char *command, const char *folder, bool *has_failed,
                 GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autoptr(GString) output = g_string_new("");
    ProcessSpec spec = {.words = (char *const *)NAMES("/bin/sh", "-c", command),
                        .environment = environment,
                        .folder = folder,
                        .input = "/dev/null"};
    ProcessWatch watch = {receive, output, -1, .interrupt = survey->interrupt};
    ProcessOutcome outcome;
    if (!process_run(&spec, &watch, &outcome, error) || outcome.stop == STOP_INTERRUPT)
        return NULL;
    *has_failed = outcome.end.wait_status != 0;
    return g_strdup(output->str);
}

char *file_text(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

bool file_matches(const char *path, FixedRegex *pattern)
{
    g_autofree char *text = file_text(path);
    return regex_matches(pattern, slice_of(text), NULL);
}

GPtrArray *text_find_all(const char *text, const char *pattern)
{
    GPtrArray *found = texts_new();
    g_autoptr(Regex) regex = regex_new(pattern, NULL);
    Slice whole = slice_of(text);
    RegexMatch match;
    for (size_t offset = 0; regex_search(regex, whole, offset, &match) == REGEX_FOUND;
         offset = (size_t)(match.groups[0].start - text) + match.groups[0].length)
        g_ptr_array_add(found, slice_copy(match.groups[1]));
    return found;
}

bool path_speaks_of_benchmarks(const char *path)
{
    static FixedRegex word = {.pattern =
                                  "(?:(?<![a-zA-Z])(?:micro)?b|B)ench(?:es|marks?)?(?![a-z])"};
    return regex_matches(&word, slice_of(path), NULL);
}

bool name_is_plain(const char *name)
{
    static FixedRegex plain = {.pattern = "\\A(?![ -])[\\w ./+@,=\\x80-\\xff-]*(?<! )\\z"};
    return regex_matches(&plain, slice_of(name), NULL) && text_is_printable(name) &&
           !text_has_direction_mark(slice_of(name));
}

char *word_quote(const char *word)
{
    return text_join_words((char *const *)NAMES(word));
}
