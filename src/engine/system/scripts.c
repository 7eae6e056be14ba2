/* An exec of a script fails if its interpreter cannot be run. Valgrind finds that out too late. */
#include "engine/core/core.h"

/* Linux reads no more of the first line. */
enum { LINE_LIMIT = 256 };

WRAPPER(SysRes, vgPlain_pre_exec_check, (const HChar *path, Int *descriptor, Bool allows_setuid))
{
    enum { EXECUTABLE = 1 };
    SysRes result = __real_vgPlain_pre_exec_check(path, descriptor, allows_setuid);
    if (sr_isError(result) || descriptor)
        return result;
    char line[LINE_LIMIT + 1] = "";
    int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    VG_(read)(file, line, LINE_LIMIT);
    VG_(close)(file);
    if (line[0] != '#' || line[1] != '!')
        return result;
    char *interpreter = line + 2 + VG_(strspn)(line + 2, " \t");
    interpreter[VG_(strcspn)(interpreter, " \t\n")] = '\0';
    SysRes access = SYSTEM_CALL(__NR_faccessat, (UWord)VKI_AT_FDCWD, (Addr)interpreter, EXECUTABLE);
    return sr_isError(access) ? access : result;
}
