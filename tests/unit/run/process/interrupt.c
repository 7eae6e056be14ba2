#include "support.h"

#include "run/process/interrupt.h"

#include <poll.h>
#include <signal.h>

static bool is_readable(const Interrupt *interrupt)
{
    return poll(&(struct pollfd){.fd = interrupt->event, .events = POLLIN}, 1, 0) == 1;
}

Test(interrupt, an_error_stops_one_set_of_runs_and_a_signal_stops_all)
{
    Interrupt interrupt = INTERRUPT_INIT;
    cr_assert(interrupt_watch(&interrupt, NULL));
    interrupt_request(&interrupt);
    cr_assert(interrupt.is_requested && is_readable(&interrupt));
    cr_assert(interrupt_watch(&interrupt, NULL));
    cr_assert(!interrupt.is_requested && !is_readable(&interrupt));

    raise(SIGTERM);
    cr_assert(interrupt_watch(&interrupt, NULL));
    cr_assert(interrupt.is_requested && is_readable(&interrupt));
    interrupt_clear(&interrupt);
    cr_assert_eq(interrupt.signal, SIGTERM);
    cr_assert_eq(signal(SIGTERM, SIG_DFL), SIG_DFL);
}
