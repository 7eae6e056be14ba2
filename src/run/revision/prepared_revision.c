#include "run/revision/prepared_revision.h"

#include "run/revision/former_targets.h"
#include "run/revision/make_ready.h"
#include "run/revision/relocate.h"
#include "store/suite/suite.h"

/* What the same words would name in the revision itself. */
static void list_own_targets(const Project *project, Revision revision, GPtrArray *own)
{
    TargetWords words = project->words;
    const char *const usual[] = {SUITE_USUAL_NAME, NULL};
    const char *const *operand =
        *words.operands || *words.trailing ? (const char *const *)words.operands : usual;
    for (; *operand; operand++) {
        g_autofree char *plain = g_canonicalize_filename(*operand, project->working_folder);
        g_autofree char *whole = path_resolve_folder(plain);
        g_autofree char *path = relocate_text(project, revision.checkout, whole);
        g_autoptr(GError) unlisted = NULL;
        g_autoptr(GPtrArray) files =
            g_file_test(path, G_FILE_TEST_EXISTS)
                ? targets_list_files((char *[]){path, NULL}, words.trailing, words.options,
                                     &unlisted)
                : NULL;
        relocate_targets(project, files, revision, own);
    }
}

bool revision_prepare(const Project *project, Revision revision, const BuildWatch *watch,
                      PreparedRevision *prepared, GError **error)
{
    *prepared = (PreparedRevision){g_ptr_array_new_with_free_func(target_free),
                                   g_ptr_array_new_with_free_func(target_free),
                                   g_ptr_array_new_with_free_func(g_free)};
    relocate_targets(project, project->files, revision, prepared->targets);
    relocate_environment(project, revision.checkout);
    if (!revision_make_ready(project, revision, watch, prepared, error))
        return false;
    g_autoptr(GPtrArray) files = g_steal_pointer(&prepared->targets);
    list_own_targets(project, revision, prepared->removed);
    former_targets_pair(files, prepared->removed, project_paths(project, revision.checkout));
    return (prepared->targets = targets_expand(files, error)) != NULL;
}

void prepared_revision_clear(PreparedRevision *prepared)
{
    g_clear_pointer(&prepared->targets, g_ptr_array_unref);
    g_clear_pointer(&prepared->removed, g_ptr_array_unref);
    g_clear_pointer(&prepared->failures, g_ptr_array_unref);
}
