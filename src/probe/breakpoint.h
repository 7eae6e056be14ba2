/* Breakpoints that a preloaded library sets in the code of its own process. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
typedef uint8_t Code;
#define BREAKPOINT 0xcc
#define PROGRAM_COUNTER gregs[REG_RIP]
/* These two hold at the start of a function. */
#define FIRST_ARGUMENT(registers) ((void *)(registers)->gregs[REG_RDI])
#define RETURN_ADDRESS(registers) (*(Code **)(registers)->gregs[REG_RSP])
enum { TRAP_ADVANCE = 1 };
#elif defined(__aarch64__)
typedef uint32_t Code;
#define BREAKPOINT 0xd4200000
#define PROGRAM_COUNTER pc
#define FIRST_ARGUMENT(registers) ((void *)(registers)->regs[0])
#define RETURN_ADDRESS(registers) ((Code *)(registers)->regs[30])
enum { TRAP_ADVANCE = 0 };
#endif

#ifdef BREAKPOINT
static inline bool code_patch(Code *address, Code code)
{
    char *page = (char *)address - (uintptr_t)address % (uintptr_t)getpagesize();
    if (mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    *address = code;
    __builtin___clear_cache((char *)address, (char *)(address + 1));
    mprotect(page, 1, PROT_READ | PROT_EXEC);
    return true;
}
#endif
