#include "run/git/undoing.h"

#include "base/number.h"
#include "base/text.h"
#include "model/table/table.h"
#include "run/git/git.h"

#define PLAIN_PATCH "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"
#define ID_PREFIX "commit "

/* Shorter lines, such as braces, are everywhere. A commit of more files is a reformatting or an
 * import. */
enum { SHORTEST_LINE = 4, MOST_FILES = 200 };

typedef struct {
    Slice id;
    int64_t lines;
} Candidate;

/* "+text" or "-text" without its indentation, or NULL for any other line of a patch. */
static char *read_changed_line(Slice line, bool inverts)
{
    if (line.length < SHORTEST_LINE || (*line.start != '+' && *line.start != '-') ||
        memcmp(line.start, "+++ ", SHORTEST_LINE) == 0 ||
        memcmp(line.start, "--- ", SHORTEST_LINE) == 0)
        return NULL;
    g_autofree char *text = slice_copy(slice_trim((Slice){line.start + 1, line.length - 1}));
    return strlen(text) < SHORTEST_LINE
               ? NULL
               : g_strconcat((*line.start == '+') != inverts ? "+" : "-", text, NULL);
}

static GHashTable *list_inverse(const char *tree, const Commit *commit)
{
    GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *patch =
        git_ask(tree, NAMES("diff", PLAIN_PATCH, commit->parent, commit->id, "--"), NULL);
    for (Slice rest = slice_of(patch ? patch : ""); rest.length > 0;) {
        char *line = read_changed_line(slice_take_until(&rest, '\n'), true);
        if (line)
            g_hash_table_add(lines, line);
    }
    return lines;
}

static char *read_later_patches(const char *tree, const Commit *commit, const Commit *last)
{
    g_auto(GStrv) files = git_ask_list(
        tree, NAMES("diff", "-z", "--name-only", "--no-renames", commit->parent, commit->id, "--"),
        NULL);
    if (!files || !*files || g_strv_length(files) > MOST_FILES)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "--literal-pathspecs", "log", "--first-parent", "-m",
                            "--patch", PLAIN_PATCH, "--no-show-signature",
                            "--format=" ID_PREFIX "%H", last->id, "--not", commit->id, "--", NULL);
    g_strv_builder_addv(builder, (const char **)files);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return git_ask(tree, (const char *const *)words, NULL);
}

static int compare_most_first(const void *left, const void *right)
{
    return number_compare(&((const Candidate *)right)->lines, &((const Candidate *)left)->lines);
}

char **undoing_list_commits(const char *tree, const Commit *commit, const Commit *last, size_t most)
{
    g_autofree char *patches = commit->parent ? read_later_patches(tree, commit, last) : NULL;
    g_autoptr(GHashTable) inverse = patches && *patches ? list_inverse(tree, commit) : NULL;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    const size_t prefix = strlen(ID_PREFIX);
    for (Slice rest = slice_of(inverse ? patches : ""); rest.length > 0;) {
        Slice line = slice_take_until(&rest, '\n');
        g_autofree char *changed = read_changed_line(line, false);
        if (line.length > prefix && memcmp(line.start, ID_PREFIX, prefix) == 0)
            g_array_append_vals(candidates,
                                &(Candidate){{line.start + prefix, line.length - prefix}, 0}, 1);
        else if (changed && candidates->len > 0 && g_hash_table_contains(inverse, changed))
            g_array_index(candidates, Candidate, candidates->len - 1).lines++;
    }
    g_array_sort(candidates, compare_most_first);
    char **ids = g_new0(char *, most + 1);
    for (size_t i = 0;
         i < MIN(most, candidates->len) && g_array_index(candidates, Candidate, i).lines > 0; i++)
        ids[i] = slice_copy(g_array_index(candidates, Candidate, i).id);
    return ids;
}
