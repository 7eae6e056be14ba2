/* The threads of a running process tree, from /proc. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef void ThreadVisitor(pid_t process, pid_t thread, void *context);

/* Those that run, or are queued for a processor, in a process and its descendants. */
void threads_visit_runnable(pid_t process, ThreadVisitor *visit, void *context);

/* False where the kernel does not list a thread's children. */
bool threads_have_children_listed(void);

/* The start of a thread's file, for g_free. "" once the thread has ended. */
char *thread_read_file(pid_t process, pid_t thread, const char *name);
