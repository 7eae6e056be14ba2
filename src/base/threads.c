#include "base/threads.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

char *thread_read_file(pid_t process, pid_t thread, const char *name)
{
    char text[4096];
    g_snprintf(text, sizeof text, "/proc/%d/task/%d/%s", process, thread, name);
    g_auto(Descriptor) file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file >= 0 ? read(file, text, sizeof text) : 0;
    return g_strndup(text, (size_t)MAX(length, 0));
}

bool threads_have_children_listed(void)
{
    return access("/proc/thread-self/children", R_OK) == 0;
}

void threads_visit_runnable(pid_t process, ThreadVisitor *visit, void *context)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *name; threads && (name = g_dir_read_name(threads));) {
        pid_t thread = (pid_t)strtol(name, NULL, 10);
        g_autofree char *status = thread_read_file(process, thread, "stat");
        const char *end_of_name = strrchr(status, ')');
        if (end_of_name && g_str_has_prefix(end_of_name, ") R"))
            visit(process, thread, context);
        g_autofree char *children = thread_read_file(process, thread, "children");
        char *rest = children;
        for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
            threads_visit_runnable(child, visit, context);
    }
}
