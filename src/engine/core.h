/* Valgrind's core, as the engine uses it. A tool has no libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pub_tool_basics.h>

#include <pub_tool_vki.h>
#include <pub_tool_xarray.h>

#include <libvex.h>
#include <libvex_guest_amd64.h>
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

typedef VexGuestAMD64State GuestState;

/* More than the program and its loader have. */
enum { STARTUP_SEGMENT_LIMIT = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define INLINE static inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))
#define GUEST_OFFSET(name) ((int)offsetof(VexGuestAMD64State, name))

/*
 * Starts the definition of a function that stands in for one of valgrind's own, which it can call
 * as __real_NAME. Makefile.am lists each for the linker's --wrap.
 */
#define WRAPPER(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

/* The core has these, but leaves them out of the headers that it installs. */
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size);
Bool VG_(am_create_reservation)(Addr start, SizeT size, ShrinkMode mode, SSizeT extra);
Int VG_(count_living_threads)(void);
Int VG_(safe_fd)(Int descriptor);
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

static inline UWord read_register(ThreadId thread, int offset)
{
    UWord value = 0;
    VG_(get_shadow_regs_area)(thread, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

/* Changes what the system call that the thread has just made returns. */
static inline void set_result(ThreadId thread, Word result)
{
    const UChar *bytes = (const UChar *)&result;
    VG_(set_shadow_regs_area)(thread, 0, GUEST_OFFSET(guest_RAX), sizeof result, bytes);
}

/* The core's own memcpy is several times slower. */
static inline void copy_bytes(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void zero_bytes(void *to, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}

typedef uint64_t LooseWord __attribute__((aligned(1), may_alias));

/* The core's own memcmp takes a byte at a time. */
static inline bool bytes_are_equal(const void *first, const void *second, size_t size)
{
    const uint8_t *a = first;
    const uint8_t *b = second;
    size_t done = 0;
    while (done + sizeof(LooseWord) <= size &&
           *(const LooseWord *)(a + done) == *(const LooseWord *)(b + done))
        done += sizeof(LooseWord);
    while (done < size && a[done] == b[done])
        done++;
    return done == size;
}
