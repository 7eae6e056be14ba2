/*
 * Catch2 calls each benchmark through a virtual function, and hands it a timer and a number of
 * iterations. Ours takes that function's place.
 */
#include "probe/frameworks/job.h"
#include "probe/frameworks/own_symbols.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TABLE_PREFIX "_ZTVN5Catch9Benchmark6Detail17BenchmarkFunction5modelI"
#define ENVIRONMENT_PREFIX "_ZZN5Catch9Benchmark6Detail19measure_environmentI"

/* As Catch2's ChronometerConcept. */
typedef struct Timer {
    const struct TimerMethods {
        void (*start)(struct Timer *timer);
        void (*finish)(struct Timer *timer);
    } * methods;
    struct Timer *inner; /* only in ours */
} Timer;

typedef struct Body Body;
typedef void BodyCall(const Body *body, Timer *timer, int iterations);

struct Body {
    BodyCall **methods;
};

/* As Catch2's Environment. */
typedef struct {
    struct {
        double nanoseconds;
        int outliers[5];
    } clock_resolution, clock_cost;
} Environment;

enum { BODY_LIMIT = 1 << 16 };

static struct {
    BodyCall **methods;
    BodyCall *call;
} bodies[BODY_LIMIT];
static size_t body_count;
static bool has_environment;
static pid_t unfinished; /* the process that is within the benchmark that counts, or 0 */

static void start_timer(Timer *timer)
{
    timer->inner->methods->start(timer->inner);
    job_set_timer(true);
}

static void finish_timer(Timer *timer)
{
    job_set_timer(false);
    timer->inner->methods->finish(timer->inner);
}

/* Catch2 calls a benchmark once to plan, which warms it up, and then for its one sample. */
static void call_body(const Body *body, Timer *timer, int iterations)
{
    static const struct TimerMethods marking = {start_timer, finish_timer};
    static uint64_t place;
    static bool is_planned;
    size_t own = 0;
    while (bodies[own].methods != body->methods)
        own++;
    bool is_sample = is_planned;
    is_planned = false; /* An exception ends the benchmark. */
    place += !is_sample;
    if (place == job.place)
        unfinished = getpid();
    if (is_sample && place == job.place) {
        bodies[own].call(body, &(Timer){&marking, timer}, (int)job.iterations);
        unfinished = 0;
    } else {
        bodies[own].call(body, timer, iterations);
    }
    is_planned = !is_sample;
}

/* Catch2 2 exits with 0 after an exception in a benchmark. */
__attribute__((destructor)) static void check_end(void)
{
    if (unfinished == getpid())
        job_fail("the benchmark ended before its iterations were done; it may have thrown");
}

/* The methods follow an offset and the type. */
static void replace_call(BodyCall **table)
{
    BodyCall **methods = table + 2;
    char *page = (char *)methods - (uintptr_t)methods % (uintptr_t)getpagesize();
    if (*methods == call_body)
        return;
    if (body_count == BODY_LIMIT || mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        job_fail("benchcli cannot take charge of Catch2's benchmarks");
    bodies[body_count].methods = methods;
    bodies[body_count++].call = *methods;
    *methods = call_body;
}

/*
 * Catch2 would spend seconds on finding how fine the clock is, only to choose its iterations by
 * that. With this in place it chooses one. It deletes this at the end.
 */
static void skip_calibration(Environment **environment)
{
    void *(*operator_new)(size_t);
    *(void **)&operator_new = dlsym(RTLD_DEFAULT, "_Znwm");
    if (!*environment)
        *environment = (operator_new ? operator_new : malloc)(sizeof **environment);
    **environment = (Environment){.clock_resolution.nanoseconds = 1e-6};
    has_environment = true;
}

static void note_symbol(const char *name, void *address)
{
    if (strncmp(name, TABLE_PREFIX, strlen(TABLE_PREFIX)) == 0)
        replace_call(address);
    else if (strncmp(name, ENVIRONMENT_PREFIX, strlen(ENVIRONMENT_PREFIX)) == 0 &&
             strstr(name, "E3env"))
        skip_calibration(address);
}

void catch2_take_charge(void)
{
    own_symbols_visit(NULL, note_symbol);
    bool has_bodies = body_count > 0;
    if (!has_environment)
        own_symbols_visit("libCatch2", note_symbol);
    if (!has_bodies || !has_environment)
        job_fail("benchcli needs the symbols of Catch2's benchmarks; do not strip the program");
}
