/* What the engine decodes in Python's memory: strings and tables of lines. */
#include "engine/runtimes/python/code.c" /* NOLINT(bugprone-suspicious-include) */
#include "valgrind_core.h"

PythonLayout python_layout;

static Addr readable_start;
static size_t readable_size;

Bool VG_(am_is_valid_for_client)(Addr address, SizeT size, UInt rights UNUSED)
{
    return size <= readable_size && address - readable_start <= readable_size - size;
}

bool readable_pages_hold(Addr address, size_t size)
{
    return is_readable(address, size);
}

/* `bytes` is the object that holds the table. */
static void check_lines(Addr bytes, uint16_t minor_version)
{
    python_layout.offsets.minor_version = minor_version;
    Addr object[] = {readable_size, 0, bytes};
    PythonCode *code = read_lines((Addr)object);
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        PythonSpan span = code->spans[code->span_of[i]];
        g_assert_cmpuint(i - span.start, <, span.count);
    }
    VG_(free)(code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    python_layout.offsets = (PythonOffsets){.name = 8, .ascii_text = 40, .other_text = 56};
    g_autofree void *object = g_memdup2(data, size);
    readable_start = (Addr)object;
    readable_size = size;
    char text[64];
    read_text((Addr)object, text, sizeof text);
    g_assert_cmpuint(strlen(text), <, sizeof text);
    check_lines((Addr)object, 10);
    check_lines((Addr)object, 11);
    return 0;
}
