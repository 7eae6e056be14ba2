/*
 * A small valgrind tool for configure. It ends with 0 only if valgrind's core runs a program, and
 * the linker has let it stand in for functions of the core and of VEX, as the engine does.
 */
#include "engine/core/core.h"

static bool has_translated, has_optimised, has_added;

WRAPPER(VexTranslateResult, LibVEX_Translate, (VexTranslateArgs * job))
{
    has_translated = true;
    return __real_LibVEX_Translate(job);
}

WRAPPER(IRSB *, cprop_BB, (IRSB * statements))
{
    has_optimised = true;
    return __real_cprop_BB(statements);
}

WRAPPER(Bool, vgPlain_search_transtab,
        (Addr * code, void *sector, void *number, Addr guest, Bool is_for_jump))
{
    Bool is_found = __real_vgPlain_search_transtab(code, sector, number, guest, is_for_jump);
    has_added |= is_found;
    return is_found;
}

static void start(void)
{
}

static IRSB *instrument(VgCallbackClosure *closure UNUSED, IRSB *in,
                        const VexGuestLayout *layout UNUSED, const VexGuestExtents *extents UNUSED,
                        const VexArchInfo *host UNUSED, IRType guest_word UNUSED,
                        IRType host_word UNUSED)
{
    return in;
}

static void finish(Int exit_code UNUSED)
{
    if (!has_translated || !has_optimised || !has_added)
        VG_(exit)(1);
}

static void describe(void)
{
    VG_(details_name)("Test");
    VG_(details_description)("a test of the linker");
    VG_(details_copyright_author)("");
    VG_(details_bug_reports_to)("benchcli's maintainers");
    VG_(basic_tool_funcs)(start, instrument, finish);
}

VG_DETERMINE_INTERFACE_VERSION(describe)
