#include "engine/system/stack_limit.h"

#include "engine/core/options.h"

extern struct vki_rlimit VG_(client_rlimit_stack);

/* Valgrind reserves the addresses of the whole stack, so none is unlimited. */
#define LARGEST_STACK (4UL << 30)

void stack_limit_before_exec(void)
{
    const struct vki_rlimit *wanted = &VG_(client_rlimit_stack);
    struct vki_rlimit real = {0};
    VG_(getrlimit)(VKI_RLIMIT_STACK, &real);
    if (wanted->rlim_cur != real.rlim_cur)
        options_pass_on_number("--main-stacksize=", MIN(wanted->rlim_cur, LARGEST_STACK));
    VG_(setrlimit)(VKI_RLIMIT_STACK, wanted);
}
