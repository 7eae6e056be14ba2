#include "run/revision/former_targets.h"

#include "base/file.h"
#include "base/text.h"
#include "run/git/git.h"
#include "run/git/renames.h"

/* From the top of the checkout, if that lacks the path that `word` names; or NULL. */
static char *find_absent(const Target *target, const char *word)
{
    const char *top = target->checkout.folder;
    g_autofree char *path =
        g_canonicalize_filename(word, settings_text(target->settings, KEY_folder, top));
    return path_is_within(path, top) && !g_file_test(path, G_FILE_TEST_EXISTS)
               ? g_strdup(path + strlen(top) + 1)
               : NULL;
}

/* The same, if it is a file of the work tree that git does not ignore. */
static char *find_added(const Target *target, const char *word)
{
    const char *tree = target->checkout.work_tree;
    g_autofree char *path = word ? find_absent(target, word) : NULL;
    g_autofree char *own = path ? g_build_filename(tree, path, NULL) : NULL;
    return own && g_file_test(own, G_FILE_TEST_IS_REGULAR) && !git_ignores(tree, path)
               ? g_steal_pointer(&path)
               : NULL;
}

/* Adds the files that its script and words name, and that came after the revision. */
static void list_added(const Target *target, GPtrArray *paths)
{
    for (size_t i = 0; i <= g_strv_length(target->words); i++) {
        char *path = find_added(target, i == 0 ? target->file : target->words[i - 1]);
        if (path)
            g_ptr_array_add(paths, path);
    }
}

/* A relative path stays one, as the program's work may depend on its length. */
static void follow_rename(const Target *target, char **word, GHashTable *renames)
{
    g_autofree char *path = *word ? find_absent(target, *word) : NULL;
    const char *earlier = path ? g_hash_table_lookup(renames, path) : NULL;
    if (!earlier)
        return;
    g_autofree char *whole = g_build_filename(target->checkout.folder, earlier, NULL);
    const char *folder = settings_text(target->settings, KEY_folder, target->checkout.folder);
    g_autofree char *near = path_relative_to(whole, folder);
    text_replace(word, g_path_is_absolute(*word)
                           ? g_strdup(whole)
                           : g_strconcat(g_str_has_prefix(*word, "./") ? "./" : "", near, NULL));
}

static void follow_renames(GPtrArray *targets, CheckoutPaths checkout)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < targets->len; i++)
        list_added(targets->pdata[i], added);
    g_autoptr(GHashTable) renames = renames_find(checkout.work_tree, checkout.folder, added);
    for (size_t i = 0; g_hash_table_size(renames) > 0 && i < targets->len; i++) {
        Target *target = targets->pdata[i];
        target->later_file = g_strdup(target->file);
        follow_rename(target, &target->file, renames);
        for (char **word = target->words; *word; word++)
            follow_rename(target, word, renames);
    }
}

static char *describe_run(const Target *target)
{
    g_autofree char *words = text_join_words(target->words);
    GString *text = g_string_new(target->file);
    g_string_append_printf(text, "\n%s", words);
    for (size_t i = 0; i < target->settings->len; i++) {
        const Setting *setting = target->settings->pdata[i];
        if (setting->key != KEY_was && setting->key != KEY_script && setting->key != KEY_command)
            g_string_append_printf(text, "\n%s=%s", setting_name(setting->key), setting->value);
    }
    return g_string_free(text, FALSE);
}

static Target *find_by_former_name(const Target *target, GHashTable *by_name)
{
    Target *found = NULL;
    size_t position = 0;
    for (const Setting *was;
         !found && (was = settings_next(target->settings, KEY_was, &position));) {
        const char *rest = target->name + MIN(strlen(target->entry_name), strlen(target->name));
        g_autofree char *name = g_strconcat(was->value, rest, NULL);
        found = g_hash_table_lookup(by_name, name);
    }
    return found;
}

static bool lacks_program(const Target *target)
{
    const char *program = target->file ? target->file : target->words[0];
    g_autofree char *absent = strchr(program, '/') ? find_absent(target, program) : NULL;
    return absent != NULL;
}

static bool lacks_added_file(const Target *target)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
    list_added(target, added);
    return added->len > 0;
}

static bool is_new(const Target *target, const Target *former, bool has_suite)
{
    /* A suite that is copied, or outside the work tree, has every section at every revision. */
    if (former)
        return lacks_added_file(target);
    /* A program that a failed build or a later prepare step would make is missing either way. */
    bool is_made = target->problem || settings_find(target->settings, KEY_prepare);
    return (target->origin && has_suite) || lacks_added_file(target) ||
           (lacks_program(target) && !is_made);
}

static void run_as(Target *target, const Target *former)
{
    if (!target->later_file)
        target->later_file = g_strdup(target->file);
    text_replace(&target->file, g_strdup(former->file));
    g_strfreev(target->words);
    target->words = g_strdupv(former->words);
}

void former_targets_pair(GPtrArray *targets, GPtrArray *own, CheckoutPaths checkout)
{
    follow_renames(targets, checkout);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_run = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    bool has_suite = false;
    for (size_t i = 0; i < own->len; i++) {
        Target *former = own->pdata[i];
        g_hash_table_insert(by_name, former->name, former);
        g_hash_table_insert(by_run, describe_run(former), former);
        has_suite |= former->origin != NULL;
    }
    for (size_t i = 0; i < targets->len; i++) {
        Target *target = targets->pdata[i];
        g_autofree char *run = describe_run(target);
        Target *namesake = g_hash_table_lookup(by_name, target->name);
        Target *former = namesake ? namesake : find_by_former_name(target, by_name);
        if (former && (!namesake || lacks_program(target) || lacks_added_file(target)))
            run_as(target, former);
        former = former ? former : g_hash_table_lookup(by_run, run);
        g_hash_table_add(paired, former);
        target->is_new = is_new(target, former, has_suite);
    }
    for (guint i = own->len; i-- > 0;)
        if (g_hash_table_contains(paired, own->pdata[i]))
            g_ptr_array_remove_index(own, i);
}
