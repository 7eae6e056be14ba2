/* Valgrind's core, as the engine uses it. A tool has no libc. */
#pragma once

#include "engine/core/basics.h"

#include <pub_tool_basics.h>

#include <pub_tool_vki.h>
#include <pub_tool_xarray.h>

#include <libvex.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vkiscnums.h>

/* More than the program and its loader have. */
enum { STARTUP_SEGMENT_LIMIT = 64 };

/*
 * Starts the definition of a function that stands in for one of valgrind's own, which it can call
 * as __real_NAME. The linker's --wrap leads the calls from valgrind's other files here.
 */
#define WRAPPER(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

/* The core has these, but leaves them out of the headers that it installs. */
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size);
SysRes VG_(am_mmap_anon_float_client)(SizeT size, Int protection);
Bool VG_(am_create_reservation)(Addr start, SizeT size, ShrinkMode mode, SSizeT extra);
Bool VG_(am_notify_munmap)(Addr start, SizeT size);
Bool VG_(extend_stack)(ThreadId thread, Addr address);
Int VG_(safe_fd)(Int descriptor);
SysRes VG_(do_sys_sigprocmask)(ThreadId thread, Int how, vki_sigset_t *set, vki_sigset_t *old_set);
SysRes VG_(pread)(Int descriptor, void *bytes, Int count, OffT offset);
SysRes VG_(do_syscall)(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f, UWord g,
                       UWord h);
Bool VG_(translate)(ThreadId thread, Addr address, Bool is_for_debugging, Int verbosity,
                    ULong blocks_done, Bool may_redirect);
void VG_(discard_translations)(Addr start, ULong size, const HChar *reason);

/* Takes the number of a system call, and up to six arguments. */
#define SYSTEM_CALL(number, ...) system_call(number, (const UWord[6]){__VA_ARGS__})

static inline SysRes system_call(UWord number, const UWord a[6])
{
    return VG_(do_syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5], 0, 0);
}

/* One of the program's. */
typedef struct {
    ThreadId thread;
    UInt number;
    const UWord *arguments;
    SysRes result; /* once it has returned */
} SystemCall;
