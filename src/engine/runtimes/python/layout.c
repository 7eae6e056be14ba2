#include "engine/runtimes/python/layout.h"

#include "engine/core/channel.h"
#include "engine/core/loaded_code.h"
#include "engine/core/text.h"

#define MAIN_FUNCTION "Py_BytesMain"
#define EVALUATOR "_PyEval_EvalFrameDefault"

static const struct {
    const char *library;
    PythonOffsets offsets;
} versions[] = {
    {"libpython3.10.so", {10, 0, 24, 32, 24, 96, 0, 36, 40, 112, 0, 616, 200, 48, 72}},
    {"libpython3.11.so", {11, 56, 8, 32, 48, 56, 69, 48, 72, 128, 184, 648, 200, 48, 72}},
    {"libpython3.12.so", {12, 56, 0, 0, 8, 56, 70, 48, 68, 128, 192, 112, 200, 40, 56}},
    {"libpython3.13.so", {13, 0, 72, 0, 8, 56, 70, 48, 68, 128, 200, 7400, 200, 40, 56}},
    {"libpython3.14.so", {14, 0, 72, 0, 8, 56, 74, 48, 68, 128, 208, 7408, 192, 40, 56}},
};

PythonLayout python_layout;

static bool is_python;
static unsigned minor_version;
static Addr version_pointer;

/* A Python that is linked to its library names the version there. That is loaded only later. */
static bool note_program(const LoadedCode *code)
{
    Symbol main = symbols_find(code->symbols, MAIN_FUNCTION);
    if (!code->is_of_program || (main.offset == 0 && !main.is_needed))
        return false;
    is_python = true;
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (symbols_find(code->symbols, versions[i].library).is_needed)
            minor_version = versions[i].offsets.minor_version;
    return true;
}

static bool note_interpreter(const LoadedCode *code)
{
    const Symbols *symbols = code->symbols;
    Symbol known = symbols_find(symbols, EVALUATOR);
    if (python_layout.code || loaded_code_address(code, known, known) == 0)
        return false;
    python_layout.code = code->segment->start;
    python_layout.code_size = code->segment->end + 1 - code->segment->start;
    python_layout.code_type =
        loaded_code_address(code, symbols_find(symbols, "PyCode_Type"), known);
    python_layout.module_type =
        loaded_code_address(code, symbols_find(symbols, "PyModule_Type"), known);
    /* Only a build without the global lock has the first, and objects of another form. */
    if (symbols_find(symbols, "_Py_MergeZeroLocalRefcount").offset != 0)
        return true;
    version_pointer = loaded_code_address(code, symbols_find(symbols, "Py_Version"), known);
    if (!version_pointer && symbols_find(symbols, "PyAIter_Check").offset != 0)
        minor_version = 10;
    return true;
}

void python_layout_init(void)
{
    static NamedHook of_program[COUNT_OF(versions) + 2] = {HOOK(MAIN_FUNCTION, NULL)};
    static const NamedHook of_interpreter[] = {HOOK("PyCode_Type", NULL),
                                               HOOK("PyModule_Type", NULL),
                                               HOOK("Py_Version", NULL),
                                               HOOK("PyAIter_Check", NULL),
                                               HOOK("_Py_MergeZeroLocalRefcount", NULL),
                                               {0}};
    static const HookSet sets[] = {{NULL, of_program, note_program},
                                   {EVALUATOR, of_interpreter, note_interpreter}};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        of_program[i + 1].name = versions[i].library;
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        loaded_code_watch(&sets[i]);
}

bool python_layout_find(void)
{
    if (!is_python)
        return false;
    if (version_pointer && is_readable(version_pointer, sizeof(Addr)))
        minor_version = *(const Addr *)version_pointer >> 16 & UINT8_MAX;
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (versions[i].offsets.minor_version == minor_version) {
            python_layout.offsets = versions[i].offsets;
            return true;
        }
    }
    channel_send(ENGINE_CANNOT_FOLLOW, "Python", sizeof "Python",
                 "it is not CPython 3.10 to 3.14, or is a free-threaded or debug build");
    return false;
}
