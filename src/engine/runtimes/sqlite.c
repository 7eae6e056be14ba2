/* Counts a query at the first step of each run of a statement, unless another's step makes it. */
#include "engine/core/loaded_code.h"
#include "engine/core/pages.h"
#include "engine/core/table.h"
#include "engine/core/text.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/charges.h"
#include "engine/runtimes/runtime.h"

enum { STATEMENT_LIMIT = 1 << 18, RESULT_ROW = 100 };

/* SQLite reads the schema with this, which no person types without spaces. */
#define SCHEMA_QUERY "SELECT*FROM\""

typedef struct {
    Key key; /* its address */
    uint64_t is_running;
} Statement;

typedef struct {
    Addr statement, stack_pointer; /* of the outermost step that it is in, or 0 */
    bool reads_schema;
} Thread;

static Table statements;
static Thread *threads; /* by ThreadId */

static Statement *find_statement(Addr address)
{
    if (table_is_full(&statements))
        table_clear(&statements);
    return table_row(&statements, table_find_or_add(&statements, (Key){address, 0, 0}));
}

static Thread *running_thread(void)
{
    return &threads[VG_(get_running_tid)()];
}

static void finish_step(GuestState *guest)
{
    Thread *thread = running_thread();
    find_statement(thread->statement)->is_running =
        (int)*guest_register(guest, GUEST_RESULT) == RESULT_ROW;
    thread->stack_pointer = 0;
}

static void start_step(GuestState *guest)
{
    Thread *thread = running_thread();
    Addr stack_pointer = *guest_register(guest, GUEST_SP);
    bool is_own_work = thread->reads_schema;
    thread->reads_schema = false;
    if (stack_pointer < thread->stack_pointer)
        return;
    *thread = (Thread){*guest_argument(guest, 0), stack_pointer, false};
    if (!find_statement(thread->statement)->is_running && !is_own_work)
        charges_add(place_of_hook(guest), EVENT_QUERIES, 1);
    hooks_call_on_return(finish_step);
}

static void stop_statement(GuestState *guest)
{
    find_statement(*guest_argument(guest, 0))->is_running = false;
}

static void start_text(GuestState *guest)
{
    char start[sizeof SCHEMA_QUERY];
    read_string(*guest_argument(guest, 1), start, sizeof start);
    running_thread()->reads_schema = VG_STREQ(start, SCHEMA_QUERY);
}

static bool note_loaded(const LoadedCode *code UNUSED)
{
    if (!threads) {
        table_init(&statements, sizeof(Statement), STATEMENT_LIMIT);
        threads = pages_allocate(thread_limit * sizeof *threads);
    }
    return true;
}

static void init(void)
{
    static const NamedHook hooks[] = {HOOK("sqlite3_step", start_step),
                                      HOOK("sqlite3_reset", stop_statement),
                                      HOOK("sqlite3_finalize", stop_statement),
                                      HOOK("sqlite3_exec", start_text),
                                      {0}};
    static const HookSet set = {"sqlite3_step", hooks, note_loaded};
    loaded_code_watch(&set);
}

const Runtime sqlite_runtime = {.init = init};
