#include "run/revision/make_ready.h"

#include "base/text.h"
#include "run/git/folder_tree.h"
#include "run/git/tree_watch.h"
#include "run/revision/copies.h"

static bool make_folders(const char *top, const GPtrArray *targets, GError **error)
{
    for (size_t i = 0; i < targets->len; i++) {
        const char *folder = build_folder(targets->pdata[i]);
        if (path_is_within(folder, top) && !g_file_test(folder, G_FILE_TEST_EXISTS) &&
            !folder_make_within(top, folder + strlen(top) + 1, error))
            return false;
    }
    return true;
}

static void add_to_overlay(void *path, void *value G_GNUC_UNUSED, void *overlay)
{
    g_hash_table_add(overlay, g_strdup(path));
}

/* Takes over `message`. */
static void refuse(GPtrArray *targets, char *message, GPtrArray *failures)
{
    for (size_t i = 0; i < targets->len; i++)
        text_replace(&((Target *)targets->pdata[i])->problem,
                     g_strdup("it would not run its own code"));
    g_ptr_array_add(failures, message);
}

/* One try to make a revision ready. */
typedef struct {
    bool has_older_files;
    GHashTable *opened; /* the work tree's files that were opened during its build */
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    g_clear_pointer(&attempt->opened, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static bool try_build(const Project *project, Revision revision, const BuildWatch *watch,
                      PreparedRevision *prepared, Attempt *attempt, GError **error)
{
    g_autoptr(Overlay) overlay = overlay_new();
    g_hash_table_foreach(project->copies, add_to_overlay, overlay);
    if (revision.changes)
        g_hash_table_foreach(revision.changes, add_to_overlay, overlay);
    g_ptr_array_set_size(prepared->failures, 0);
    CheckoutPaths checkout = project_paths(project, revision.checkout);
    if (!checkout_switch(project->checkouts, revision.checkout, revision.commit->id, overlay,
                         &attempt->has_older_files, error) ||
        !make_folders(checkout.folder, prepared->targets, error))
        return false;
    char *wrong_packages = copies_check_locks(project->locks, checkout);
    if (wrong_packages)
        refuse(prepared->targets, wrong_packages, prepared->failures);
    if (wrong_packages || !*project->recipe)
        return true;
    TreeWatch *tree_watch = tree_watch_start(checkout);
    bool has_run = build_targets(prepared->targets, watch, prepared->failures, error);
    attempt->opened = tree_watch_finish(tree_watch);
    return has_run;
}

/*
 * There is a second try, from nothing, if another revision's files may be why the build failed, or
 * if it may have read the work tree.
 */
bool revision_make_ready(const Project *project, Revision revision, const BuildWatch *watch,
                         PreparedRevision *prepared, GError **error)
{
    bool may_go_on = build_may_go_on(prepared->targets);
    if (!may_go_on)
        checkout_forget(project->checkouts, revision.checkout);
    g_auto(Attempt) first = {0};
    g_auto(Attempt) second = {0};
    if (!try_build(project, revision, watch, prepared, &first, error))
        return false;
    bool is_doubtful = first.opened && (g_hash_table_size(first.opened) > 0 ||
                                        (first.has_older_files && prepared->failures->len > 0));
    if (is_doubtful && !try_build(project, revision, watch, prepared, &second, error))
        return false;
    char *fault = tree_watch_find_fault("build", first.opened, second.opened);
    if (fault) {
        refuse(prepared->targets, fault, prepared->failures);
        return true;
    }
    return !may_go_on ||
           checkout_keep(project->checkouts, revision.checkout, *project->recipe != '\0', error);
}
