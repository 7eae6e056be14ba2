#include "engine/core/thread_numbers.h"

#include "engine/core/pages.h"
#include "engine/core/thread_limit.h"

static uint64_t *numbers; /* by ThreadId; 0 until it is needed */
static uint64_t last_number;

void thread_numbers_init(void)
{
    numbers = pages_allocate(thread_limit * sizeof *numbers);
}

uint64_t thread_numbers_find(ThreadId thread)
{
    if (numbers[thread] == 0)
        numbers[thread] = ++last_number;
    return numbers[thread];
}

void thread_numbers_end(ThreadId thread)
{
    numbers[thread] = 0;
}
