#include "paths/redirection.h"

/* The kernel gives up after so many. */
enum { MOST_LINKS = 40 };

typedef struct {
    char text[REDIRECTION_PATH_SIZE];
    size_t length;
    bool is_cut; /* it has been too long */
} Path;

/* Up to the first `stop`. Returns the rest of `text`. */
static const char *append(Path *path, const char *text, char stop)
{
    for (; *text && *text != stop; text++) {
        if (path->length < sizeof path->text - 1)
            path->text[path->length++] = *text;
        else
            path->is_cut = true;
    }
    path->text[path->length] = '\0';
    return text;
}

static void assign(Path *path, const char *first, const char *second)
{
    path->length = 0;
    append(path, first, '\0');
    append(path, second, '\0');
}

/* What follows `folder` in `path`, or NULL if that is not within it. */
static const char *skip_folder(const char *path, const char *folder)
{
    while (*folder && *folder == *path)
        folder++, path++;
    return !*folder && (!*path || *path == '/') ? path : NULL;
}

/* What follows /proc/ID in `path`, or NULL if that is not within /proc. */
static const char *skip_process(const char *path)
{
    const char *rest = skip_folder(path, "/proc");
    if (rest && *rest)
        rest++;
    while (rest && *rest && *rest != '/')
        rest++;
    return rest;
}

static void remove_name(Path *path)
{
    while (path->length > 0 && path->text[--path->length] != '/')
        ;
    path->text[path->length] = '\0';
}

/* Returns true if `real` is in the checkout, and not the same as `path`. */
static bool find_real(const Redirection *redirection, const Path *path, Path *real)
{
    const char *rest = skip_folder(path->text, redirection->work_tree);
    for (const char *const *shared = redirection->shared; rest && *shared; shared++)
        if (skip_folder(path->text, *shared))
            rest = NULL;
    assign(real, rest ? redirection->checkout : "", rest ? rest : path->text);
    return rest != NULL;
}

/* Goes name by name, as the kernel does. `reached` keeps the work tree's names, for a later "..".
 */
bool redirection_resolve(const Redirection *redirection, const char *path, bool follows_last_link,
                         char resolved[REDIRECTION_PATH_SIZE])
{
    Path reached, real, remaining;
    reached.is_cut = real.is_cut = false;
    assign(&reached, *path == '/' || !resolved[1] ? "" : resolved, "");
    bool has_link_of_checkout = false;
    bool ends_in_slash = false;
    for (size_t link_count = 0; *path;) {
        if ((ends_in_slash = *path == '/')) {
            path++;
            continue;
        }
        const char *name = path;
        append(&reached, "/", '\0');
        path = append(&reached, name, '/');
        if (skip_folder(name, ".") || skip_folder(name, "..")) {
            for (; name < path; name++)
                remove_name(&reached);
            continue;
        }
        /* A link of a process stands for what it has open, and not for a path. */
        const char *of_process = skip_process(reached.text);
        if (of_process && skip_folder(of_process, "/root"))
            assign(&reached, "", "");
        else if (of_process && *of_process)
            return false;
        if (of_process)
            continue;
        bool is_in_checkout = find_real(redirection, &reached, &real);
        bool follows = (*path || follows_last_link) && link_count < MOST_LINKS;
        size_t length = follows ? redirection->read_link(real.text, resolved) : 0;
        if (length == 0)
            continue;
        link_count++;
        has_link_of_checkout |= is_in_checkout;
        resolved[length] = '\0';
        assign(&real, resolved, path);
        assign(&remaining, real.text, "");
        path = remaining.text;
        remove_name(&reached);
        if (*path == '/')
            assign(&reached, "", "");
    }
    bool is_in_checkout = find_real(redirection, &reached, &real);
    append(&real, ends_in_slash || real.length == 0 ? "/" : "", '\0');
    if (reached.is_cut || real.is_cut)
        assign(&real, "", "");
    for (size_t i = 0; i <= real.length; i++)
        resolved[i] = real.text[i];
    return is_in_checkout || has_link_of_checkout;
}
