#include "engine/core/own_files.h"

#include "engine/core/guest.h"
#include "engine/core/text.h"

#define PRELOAD_FILE "vgpreload_core-" GUEST_PLATFORM ".so"

static char engine[VKI_PATH_MAX], preload[VKI_PATH_MAX + sizeof PRELOAD_FILE];

/* Valgrind asks for its launcher as it starts, and runs that for each exec. */
WRAPPER(HChar *, vgPlain_getenv, (const HChar *name))
{
    if (!VG_STREQ(name, "VALGRIND_LAUNCHER"))
        return __real_vgPlain_getenv(name);
    VG_(readlink)("/proc/self/exe", engine, sizeof engine - 1);
    VG_(strcpy)(preload, engine);
    VG_(strcpy)(preload + (file_name_of(engine) - engine), PRELOAD_FILE);
    return engine;
}

void own_files_check(void)
{
    struct vg_stat status;
    if (!sr_isError(VG_(stat)(preload, &status)))
        return;
    VG_(fmsg)("the engine needs %s; run make install again\n", preload);
    VG_(exit)(1);
}

const char *own_files_engine(void)
{
    return engine;
}

const char *own_files_preload(void)
{
    return preload;
}

const char *own_files_preload_name(void)
{
    static char name[VKI_PATH_MAX];
    if (!*name)
        VG_(snprintf)(name, sizeof name, "%s/" PRELOAD_FILE, VG_(libdir));
    return name;
}
