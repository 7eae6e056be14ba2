#include "run/git/commits.h"

#include "base/regex.h"
#include "base/text.h"
#include "model/rows/revision.h"
#include "model/table/table.h"
#include "run/git/git.h"

#define FORMAT "--format=%H%n%P%n%ct%n%aN%n%s%n%B"

enum { ID, PARENTS, TIME, AUTHOR, SUBJECT, MESSAGE, FIELD_COUNT };
enum { TEXT_WIDTH = 200 };

void commit_free(Commit *commit)
{
    if (!commit)
        return;
    g_free(commit->id);
    g_free(commit->revision);
    g_free(commit->subject);
    g_free(commit->author);
    g_free(commit->parent);
    g_free(commit->merged);
    g_strfreev(commit->accepted);
    g_free(commit);
}

static char *clean(const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    return text_shorten(printable, TEXT_WIDTH);
}

/* Any line counts, since a squashed commit has the trailers of its parts in its middle. */
static char **list_accepted(const char *message)
{
    static FixedRegex trailer = {.pattern = "(?i)^\\s*Benchcli-Accept\\s*:\\s*(\\S.*?)\\s*$"};
    g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
    RegexMatch match;
    for (Slice rest = slice_of(message); rest.length > 0;) {
        g_autofree char *pattern = regex_matches(&trailer, slice_take_until(&rest, '\n'), &match)
                                       ? slice_copy(match.groups[1])
                                       : NULL;
        if (pattern)
            g_strv_builder_add(patterns, pattern);
    }
    return g_strv_builder_end(patterns);
}

bool commit_accepts(const Commit *commit, const char *benchmark, char **problem)
{
    for (char **text = commit->accepted; *text; text++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Regex) pattern = regex_new(*text, &error);
        if (pattern && regex_search(pattern, slice_of(benchmark), 0, NULL) == REGEX_FOUND)
            return true;
        if (!pattern && problem)
            text_replace(problem,
                         g_strdup_printf("%s accepts nothing: %s; mend its trailer Benchcli-Accept",
                                         revision_for_people(commit->revision), error->message));
    }
    return false;
}

static Commit *parse_commit(const char *entry)
{
    g_auto(GStrv) fields = g_strsplit(entry, "\n", FIELD_COUNT);
    if (g_strv_length(fields) < FIELD_COUNT)
        return NULL;
    const char *second = strchr(fields[PARENTS], ' ');
    Commit *commit = g_new(Commit, 1);
    *commit = (Commit){g_strdup(fields[ID]),
                       revision_of_commit(fields[ID], false),
                       clean(fields[SUBJECT]),
                       clean(fields[AUTHOR]),
                       *fields[PARENTS] ? g_strndup(fields[PARENTS], strcspn(fields[PARENTS], " "))
                                        : NULL,
                       second ? g_strndup(second + 1, strcspn(second + 1, " ")) : NULL,
                       list_accepted(fields[MESSAGE]),
                       g_ascii_strtoll(fields[TIME], NULL, 10)};
    return commit;
}

static GPtrArray *read_log(const char *tree, const char *walk, const char *const *names)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "log", "-z", FORMAT, "--no-show-signature", "--encoding=UTF-8",
                            "--reverse", walk, "--end-of-options", NULL);
    g_strv_builder_addv(builder, (const char **)names);
    g_strv_builder_add(builder, "--");
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) entries = git_ask_list(tree, (const char *const *)words, NULL);
    if (!entries)
        return NULL;
    GPtrArray *commits = g_ptr_array_new_with_free_func((GDestroyNotify)commit_free);
    for (char **entry = entries; *entry; entry++) {
        Commit *commit = parse_commit(*entry);
        if (commit)
            g_ptr_array_add(commits, commit);
    }
    return commits;
}

static Commit *find_exactly(const char *tree, const char *name)
{
    g_autoptr(GPtrArray) found =
        strstr(name, "..") || *name == '^' ? NULL : read_log(tree, "--max-count=1", NAMES(name));
    return found && found->len > 0 ? g_ptr_array_steal_index(found, 0) : NULL;
}

static bool is_shallow(const char *tree)
{
    g_autofree char *answer = git_ask(tree, NAMES("rev-parse", "--is-shallow-repository"), NULL);
    return g_strcmp0(answer, "true") == 0;
}

#define FETCH_ALL "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"

static void explain_absence(const char *tree, GError **error)
{
    g_autoptr(GError) cause = error ? g_steal_pointer(error) : NULL;
    if (cause && is_shallow(tree))
        error_set(error, "%s, as this clone is shallow; run " FETCH_ALL, cause->message);
    else if (cause)
        error_set(error, "%s; check the name, or run git fetch", cause->message);
}

Commit *commit_find(const char *tree, const char *name, GError **error)
{
    Commit *commit = find_exactly(tree, revision_for_people(name));
    g_autofree char *remote = g_strconcat("origin/", name, NULL);
    if (commit || (commit = find_exactly(tree, remote)))
        return commit;
    error_set(error, "git knows no commit \"%s\"", name);
    explain_absence(tree, error);
    return NULL;
}

char *commits_default_branch(const char *tree, GError **error)
{
    static const char *const usual[] = {"refs/remotes/origin/HEAD", "refs/remotes/origin/main",
                                        "refs/remotes/origin/master", "refs/heads/main",
                                        "refs/heads/master"};
    g_autofree char *listed = git_ask(tree,
                                      NAMES("for-each-ref", "--format=%(refname)", usual[0],
                                            usual[1], usual[2], usual[3], usual[4]),
                                      error);
    if (!listed)
        return NULL;
    g_auto(GStrv) present = g_strsplit(listed, "\n", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (g_strv_contains((const char *const *)present, usual[i]))
            return g_strdup(strchr(usual[i] + strlen("refs/"), '/') + 1);
    if (is_shallow(tree))
        error_set(error, "this clone is shallow, and lacks the default branch; run " FETCH_ALL);
    else
        error_set(error, "there is no origin/HEAD, main or master; name the base, as in: benchcli "
                         "check develop");
    return NULL;
}

Commit *commit_find_merge_base(const char *tree, const char *branch, GError **error)
{
    g_autofree char *id =
        git_ask(tree, NAMES("merge-base", "--end-of-options", "HEAD", branch), NULL);
    if (id)
        return commit_find(tree, id, error);
    g_autoptr(Commit) tip = commit_find(tree, branch, error);
    if (tip && (id = git_ask(tree, NAMES("merge-base", "HEAD", tip->id), NULL)))
        return commit_find(tree, id, error);
    if (tip) {
        error_set(error, "HEAD and %s have no commit in common", branch);
        explain_absence(tree, error);
    }
    return NULL;
}

GPtrArray *commits_list(const char *tree, const char *range, GError **error)
{
    GPtrArray *commits = read_log(tree, "--first-parent", NAMES(range));
    if (!commits) {
        error_set(error, "git knows no range \"%s\"", range);
        explain_absence(tree, error);
    }
    return commits;
}

GPtrArray *commits_walk(const char *tree, bool follows_merges, const char *const *names)
{
    return read_log(tree, follows_merges ? "--topo-order" : "--first-parent", names);
}

GPtrArray *commits_list_accepting(const char *tree, char *const *older, char *const *newer)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "merge-base", "--octopus", NULL);
    g_strv_builder_addv(builder, (const char **)older);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *base = git_ask(tree, (const char *const *)words, NULL);
    if (!base)
        return NULL;
    g_autofree char *excluded = g_strconcat("^", base, NULL);
    g_strv_builder_addv(builder, (const char **)newer);
    g_strv_builder_add(builder, excluded);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    GPtrArray *commits = read_log(tree, "--no-min-parents", (const char *const *)names);
    for (guint i = commits ? commits->len : 0; i-- > 0;)
        if (!*((const Commit *)commits->pdata[i])->accepted)
            g_ptr_array_remove_index_fast(commits, i);
    return commits;
}

bool commits_check_order(const char *tree, const Commit *older, const Commit *newer, GError **error)
{
    g_autofree char *answer =
        git_ask(tree, NAMES("merge-base", "--is-ancestor", older->id, newer->id), NULL);
    if (answer && strcmp(older->id, newer->id) != 0)
        return true;
    return error_set(error, "%s is not an ancestor of %s; %s", revision_for_people(older->revision),
                     revision_for_people(newer->revision),
                     is_shallow(tree) ? "this clone is shallow, so run " FETCH_ALL
                                      : "name the older commit first, or their merge base");
}

static char **list_revisions(const char *tree, const char *const *words, GError **error)
{
    g_autofree char *output = git_ask(tree, words, error);
    char **lines = output ? g_strsplit(output, "\n", -1) : NULL;
    for (char **line = lines; lines && *line; line++)
        text_replace(line, revision_of_commit(*line, false));
    return lines;
}

char **commit_list_ancestors(const char *tree, const Commit *commit, GError **error)
{
    return list_revisions(tree, NAMES("rev-list", commit->id, "--"), error);
}

char **commit_list_descendants(const char *tree, const Commit *commit, GError **error)
{
    return list_revisions(
        tree, NAMES("rev-list", "--ancestry-path", "--all", "--not", commit->id, "--"), error);
}

GHashTable *commits_count_back(const char *tree, const char *newest)
{
    g_autofree char *listed =
        git_ask(tree, NAMES("rev-list", "--first-parent", "--max-count=100000", newest), NULL);
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Slice rest = slice_of(listed ? listed : ""); rest.length > 0;) {
        g_autofree char *id = slice_copy(slice_take_until(&rest, '\n'));
        g_hash_table_insert(places, revision_of_commit(id, false),
                            GUINT_TO_POINTER(g_hash_table_size(places) + 1));
    }
    return places;
}
