#include "run/plan/php_setup.h"

#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"
#include "run/plan/kept_setups.h"
#include "run/plan/php_options.h"
#include "run/process/environment.h"
#include "run/process/helper_command.h"

#define START_LINE "benchcli-setup\n"

/*
 * It prints the extensions, and then each setting, after a + if a row is to name it. Those are the
 * ones from short files, and the few of a distribution's long php.ini that change most work.
 */
static const char query[] =
    "$text = implode(',', array_diff(get_loaded_extensions(), ['Core', 'date', 'hash', 'json',"
    " 'pcre', 'random', 'Reflection', 'SPL', 'standard'])) . PHP_EOL;"
    "$main = php_ini_loaded_file() ? @parse_ini_file(php_ini_loaded_file(), false,"
    " INI_SCANNER_RAW) : [];"
    "$usual = is_array($main) && count($main) > 20 ? $main : [];"
    "foreach (ini_get_all(null, false) as $name => $value) {"
    " $is_named = get_cfg_var($name) !== false && (!isset($usual[$name]) ||"
    "  preg_match('/^(opcache|zend|pcre|xdebug|realpath|open_basedir|auto_.*_file$)/', $name));"
    " $text .= ($is_named ? '+' : '-') . \"$name=\" . strtr(\"$value\", PHP_EOL, ' ') . PHP_EOL; }"
    "echo '" START_LINE "', $text;";

struct PhpSetup {
    char **words, **environment;
    char *folder;
    CheckoutPaths checkout;
    GMutex lock;
    GThread *thread;
    char *output; /* NULL until the thread has been joined */
    char *key;    /* under which the description is to be kept, or NULL */
    char *packed; /* the description, or NULL until it is known */
};

/* php-cgi has no -r. A file would have the user's own files put around it. */
static char *ask_cgi(const PhpSetup *php)
{
    g_autofree char *folder = scratch_folder_new(NULL);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "query.php", NULL);
    g_autofree char *code = g_strconcat("<?php ", query, NULL);
    g_file_set_contents(path, code, -1, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)php->words);
    g_strv_builder_add_many(builder,
                            "-dauto_prepend_file=", "-dauto_append_file=", "-dopen_basedir=", "-q",
                            path, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    char *output =
        helper_command_output((const char *const *)words, php->environment, php->folder, NULL);
    scratch_folder_remove(folder);
    return output;
}

static void *ask(void *data)
{
    const PhpSetup *php = data;
    g_autofree char *output = php_is_cgi(php->words[0])
                                  ? ask_cgi(php)
                                  : helper_command_output((const char *const *)php->words,
                                                          php->environment, php->folder, NULL);
    const char *start = output ? strstr(output, START_LINE) : NULL;
    return checkout_paths_restore(php->checkout, start ? start + strlen(START_LINE) : "");
}

static void php_setup_free(void *data)
{
    PhpSetup *php = data;
    g_free(php->thread ? g_thread_join(php->thread) : php->output);
    g_mutex_clear(&php->lock);
    g_strfreev(php->words);
    g_strfreev(php->environment);
    g_free(php->folder);
    g_free(php->key);
    g_free(php->packed);
    g_free(php);
}

GHashTable *php_setups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, php_setup_free);
}

/* The interpreter and those of its options that choose settings. */
static char **list_words(const Program *program)
{
    static FixedRegex with_value = {.pattern = "^(?:-[cdz]|--define|--php-ini|--zend-extension)$"};
    static FixedRegex alone = {.pattern = "^(?:-n?[cdz].|-n$|--no-php-ini$|--(?:define|php-ini)=)"};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, program->words[0]);
    for (char **word = program->words + 1; *word && **word == '-'; word++) {
        if (word[1] && strcmp(*word, "-T") == 0) {
            word++;
            continue;
        }
        if (word[1] && regex_matches(&with_value, slice_of(*word), NULL))
            g_strv_builder_add(words, *word++);
        else if (!regex_matches(&alone, slice_of(*word), NULL))
            continue;
        g_strv_builder_add(words, *word);
    }
    /* A preloaded script is the user's code, and must run only in the benchmark. */
    g_strv_builder_add(words, "-dopcache.preload=");
    if (!php_is_cgi(program->words[0]))
        g_strv_builder_add_many(words, "-r", query, NULL);
    return g_strv_builder_end(words);
}

PhpSetup *php_setup_find(GHashTable *table, const Program *program, char **environment,
                         const char *folder, CheckoutPaths checkout)
{
    g_auto(GStrv) words = list_words(program);
    g_autoptr(Setup) variables = setup_unpack("");
    environment_describe(environment, checkout, variables);
    g_autofree char *packed = setup_pack(variables);
    g_autofree char *line = text_join_words(words);
    char *key = g_strjoin("\n", line, packed, folder ? folder : "", NULL);
    PhpSetup *php = g_hash_table_lookup(table, key);
    if (php) {
        g_free(key);
        return php;
    }
    php = g_new(PhpSetup, 1);
    *php = (PhpSetup){g_steal_pointer(&words), g_strdupv(environment), g_strdup(folder),
                      .checkout = checkout};
    g_mutex_init(&php->lock);
    g_hash_table_insert(table, key, php);
    return php;
}

static bool was_asked(const PhpSetup *php)
{
    return php->thread || php->output;
}

void php_setup_start(PhpSetup *php)
{
    g_mutex_lock(&php->lock);
    if (!was_asked(php))
        php->thread = g_thread_new("php-setup", ask, php);
    g_mutex_unlock(&php->lock);
}

static void append_words(GString *facts, char **words)
{
    g_string_append_printf(facts, "%u ", g_strv_length(words));
    for (; *words; words++)
        g_string_append_len(facts, *words, (gssize)strlen(*words) + 1);
}

static char *make_key(const PhpSetup *php, uint64_t start_files)
{
    g_autoptr(GString) facts = g_string_new(PACKAGE_VERSION);
    g_string_append_printf(facts, " %" G_GUINT64_FORMAT " ", start_files);
    append_words(facts, php->words);
    append_words(facts, php->environment);
    g_string_append(facts, php->folder ? php->folder : "");
    return kept_setups_key((Slice){facts->str, facts->len});
}

void php_setup_recall(PhpSetup *php, uint64_t start_files)
{
    g_mutex_lock(&php->lock);
    if (!was_asked(php) && !php->key) {
        php->key = make_key(php, start_files);
        php->packed = kept_setups_read(php->key);
    }
    bool is_known = php->packed != NULL;
    g_mutex_unlock(&php->lock);
    if (!is_known)
        php_setup_start(php);
}

/* A value that could be a secret or a path is left to the hash. */
static void describe_setting(Slice line, Setup *setup)
{
    static FixedRegex always_set = {
        .pattern = "^(?:html_errors|register_argc_argv|implicit_flush|output_buffering|"
                   "max_execution_time|max_input_time|display_errors|opcache\\.preload)="};
    static FixedRegex plain = {.pattern = "(?i)^(?![^=]*(?:pw|pass|secret|key|token|user))[^=]*="
                                          "(?:-?\\d{0,10}[KMG]?|[a-z,]{1,16})$"};
    if (regex_matches(&always_set, line, NULL))
        return;
    bool is_plain = regex_matches(&plain, line, NULL);
    Slice name = slice_take_until(&line, '=');
    g_autofree char *key = g_strdup_printf(SETUP_PHP_SETTING "%.*s", (int)name.length, name.start);
    g_autofree char *value = slice_copy(line);
    setup_set(setup, g_strdelimit(key, " '", '_'), !is_plain ? "set" : *value ? value : "off");
}

static const char *wait_for_output(PhpSetup *php)
{
    php_setup_start(php);
    g_mutex_lock(&php->lock);
    if (php->thread)
        php->output = g_thread_join(g_steal_pointer(&php->thread));
    g_mutex_unlock(&php->lock);
    return php->output;
}

bool php_setup_shares_file_cache(PhpSetup *php)
{
    static FixedRegex is_on = {.pattern = "(?im)^.opcache\\.enable_cli=(?:1|on|yes|true)$"};
    static FixedRegex cache = {.pattern = "(?m)^.opcache\\.file_cache=(/.*)"};
    Slice settings = slice_of(wait_for_output(php));
    RegexMatch match;
    if (!regex_matches(&cache, settings, &match))
        return false;
    g_autofree char *folder = slice_copy(match.groups[1]);
    return (php_is_cgi(php->words[0]) || regex_matches(&is_on, settings, NULL)) &&
           !path_is_within(folder, php->checkout.work_tree);
}

bool php_setup_lacks_opcache(PhpSetup *php)
{
    const char *output = wait_for_output(php);
    return *output && !strstr(output, "Zend OPcache");
}

bool php_setup_has_xdebug(PhpSetup *php)
{
    return strstr(wait_for_output(php), "xdebug.mode=") != NULL;
}

static char *describe_output(Slice rest)
{
    if (rest.length == 0)
        return g_strdup("");
    g_autoptr(Setup) setup = setup_unpack("");
    g_autofree char *extensions = slice_copy(slice_take_until(&rest, '\n'));
    setup_set(setup, SETUP_PHP_EXTENSIONS, g_strdelimit(extensions, " ", '_'));
    setup_set_hash(setup, SETUP_PHP_INI, rest);
    while (rest.length > 0) {
        Slice line = slice_take_until(&rest, '\n');
        if (slice_take_prefix(&line, "+"))
            describe_setting(line, setup);
    }
    return setup_pack(setup);
}

/* Only this is kept, as PHP's own answer may have secrets. */
static const char *find_description(PhpSetup *php)
{
    g_mutex_lock(&php->lock);
    const char *known = php->packed;
    g_mutex_unlock(&php->lock);
    if (known)
        return known;
    const char *output = wait_for_output(php);
    g_mutex_lock(&php->lock);
    if (!php->packed) {
        php->packed = describe_output(slice_of(output));
        if (php->key && *output)
            kept_setups_write(php->key, php->packed);
    }
    g_mutex_unlock(&php->lock);
    return php->packed;
}

void php_setup_describe(PhpSetup *php, Setup *setup)
{
    g_autoptr(Setup) own = setup_unpack(find_description(php));
    for (GTreeNode *node = g_tree_node_first(own); node; node = g_tree_node_next(node))
        setup_set(setup, g_tree_node_key(node), g_tree_node_value(node));
}
