/* Catches the file checks with which a benchmark marks phases and counts things. */
#include "probe/interpose.h"
#include "probe/protocol.h"
#include "probe/send.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DELETE = 0x7f };

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void send_mark(const char *mark)
{
    bool is_begin = starts_with(mark, "begin/");
    bool is_phase = is_begin || starts_with(mark, "end/");
    if (is_phase && !probe_wants_phases())
        return;
    /*
     * A newline would start a message of its own. Any other odd character is benchcli's to judge.
     */
    char line[MARK_SIZE];
    size_t length = strnlen(mark, sizeof line - 1);
    *(char *)mempcpy(line, mark, length) = '\0';
    for (char *newline; (newline = strchr(line, '\n'));)
        *newline = DELETE;
    if (is_phase)
        send_phase_mark(line, is_begin);
    else
        send_other_mark(line);
}

static bool take_mark(const char *volatile path)
{
    /* Volatile, as libc declares that the path is never NULL, and yet answers EFAULT to that. */
    if (!path || path[0] != '/' || !starts_with(path, MARK_PREFIX))
        return false;
    send_mark(path + strlen(MARK_PREFIX));
    errno = ENOTDIR;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
EXPORTED int access(const char *path, int mode)
{
    return take_mark(path) ? -1 : NEXT(access)(path, mode);
}

EXPORTED int faccessat(int folder, const char *path, int mode, int flags)
{
    return take_mark(path) ? -1 : NEXT(faccessat)(folder, path, mode, flags);
}

EXPORTED int eaccess(const char *path, int mode)
{
    return take_mark(path) ? -1 : NEXT(eaccess)(path, mode);
}

EXPORTED int euidaccess(const char *path, int mode)
{
    return take_mark(path) ? -1 : NEXT(euidaccess)(path, mode);
}

/* PHP's open_basedir stops a file check before it reaches libc, and lets this through. */
EXPORTED char *getenv(const char *name)
{
    return take_mark(name) ? NULL : NEXT(getenv)(name);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
