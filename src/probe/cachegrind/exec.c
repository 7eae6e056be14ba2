/*
 * An exec drops the counts so far. A checkpoint saves them, and the probe follows the new program.
 */
#include "probe/cachegrind/checkpoint.h"
#include "probe/cachegrind/wrap.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char preload_key[] = "LD_PRELOAD=";
static const char *own_path = "";

typedef struct {
    char **variables;
    size_t mapped_size; /* 0 if `variables` is the caller's own list */
} Environment;

/* Looked up now, because dladdr takes a lock that a forked child may find held for good. */
__attribute__((constructor)) static void find_own_path(void)
{
    Dl_info found;
    if (dladdr(preload_key, &found))
        own_path =
            strchr(found.dli_fname, ' ') ? strrchr(found.dli_fname, '/') + 1 : found.dli_fname;
}

static int is_preload(const char *variable)
{
    return strncmp(variable, preload_key, strlen(preload_key)) == 0;
}

/* Puts the probe back where `env -i` or its like has cleared the environment. */
static Environment keep_probe_in(char **variables)
{
    size_t count = 0;
    const char *others = "";
    for (; variables && variables[count]; count++) {
        if (!is_preload(variables[count]))
            continue;
        if (strstr(variables[count], own_path))
            return (Environment){variables, 0};
        others = variables[count] + strlen(preload_key);
    }
    size_t list_size = (count + 2) * sizeof *variables;
    size_t size = list_size + sizeof preload_key + strlen(own_path) + 1 + strlen(others);
    char **list = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (list == MAP_FAILED)
        return (Environment){variables, 0};
    char **next = list;
    *next = (char *)list + list_size;
    stpcpy(stpcpy(stpcpy(stpcpy(*next++, preload_key), own_path), *others ? ":" : ""), others);
    for (size_t i = 0; i < count; i++)
        if (!is_preload(variables[i]))
            *next++ = variables[i];
    return (Environment){list, size};
}

static Environment before_exec(char **variables)
{
    Environment environment = keep_probe_in(variables);
    PROBE_SEND(PROBE_EXEC " %ld\n", checkpoint_take());
    return environment;
}

static void after_failed_exec(Environment environment)
{
    PROBE_SEND(PROBE_EXEC_FAILED "\n");
    if (environment.mapped_size > 0)
        munmap(environment.variables, environment.mapped_size);
}

WRAP_LIBC(execve, (const char *path, char **arguments, char **variables))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    /* A search along PATH tries many files that are not there, and a checkpoint is slow. */
    if (syscall(SYS_faccessat, AT_FDCWD, path, F_OK) != 0 && errno == ENOENT)
        return -1;
    Environment environment = before_exec(variables);
    long result = 0;
    CALL_FN_W_WWW(result, original, path, arguments, environment.variables);
    after_failed_exec(environment);
    return result;
}

WRAP_LIBC(fexecve, (long descriptor, char **arguments, char **variables))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    Environment environment = before_exec(variables);
    long result = 0;
    CALL_FN_W_WWW(result, original, descriptor, arguments, environment.variables);
    after_failed_exec(environment);
    return result;
}

WRAP_LIBC(execveat, (long folder, const char *path, char **arguments, char **variables, long flags))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    Environment environment = before_exec(variables);
    long result = 0;
    CALL_FN_W_5W(result, original, folder, path, arguments, environment.variables, flags);
    after_failed_exec(environment);
    return result;
}
