/*
 * Phases and counters for benchcli, in C and C++. There is nothing to link.
 *
 *     benchcli_begin("parse");
 *     benchcli_count("parser.nodes", nodes);
 *     benchcli_end("parse");
 *
 * In C++, `benchcli::Phase phase("parse");` lasts to the end of its scope.
 *
 * Outside benchcli, each call is a check for a file that cannot exist. It leaves errno alone.
 */
#ifndef BENCHCLI_H
#define BENCHCLI_H

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A name that is cut to fit is still too long for benchcli, which then says so. */
enum { BENCHCLI_NAME_ROOM = 220 };

static inline void benchcli_mark(const char *start, const char *name, const char *end)
{
    char path[BENCHCLI_NAME_ROOM + 64];
    int saved_errno = errno;
    size_t offset = strlen(start);
    size_t length = strlen(name);
    if (length > BENCHCLI_NAME_ROOM)
        length = BENCHCLI_NAME_ROOM;
    memcpy(path, start, offset + 1);
    memcpy(path + offset, name, length);
    memcpy(path + offset + length, end, strlen(end) + 1);
    if (access(path, F_OK) != 0)
        errno = saved_errno;
}

static inline void benchcli_begin(const char *name)
{
    benchcli_mark("/dev/null/benchcli/begin/", name, "");
}

static inline void benchcli_end(const char *name)
{
    benchcli_mark("/dev/null/benchcli/end/", name, "");
}

static inline void benchcli_count(const char *name, long long amount)
{
    char digits[24];
    snprintf(digits, sizeof digits, "=%lld", amount);
    benchcli_mark("/dev/null/benchcli/count/", name, digits);
}

#ifdef __cplusplus
namespace benchcli
{
class Phase
{
  public:
    explicit Phase(const char *name)
    {
        name_[0] = '\0';
        strncat(name_, name, BENCHCLI_NAME_ROOM);
        benchcli_begin(name_);
    }
    ~Phase()
    {
        benchcli_end(name_);
    }
    Phase(const Phase &) = delete;
    Phase &operator=(const Phase &) = delete;

  private:
    char name_[BENCHCLI_NAME_ROOM + 1];
};
} // namespace benchcli
#endif

#endif
