/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#pragma once

#include "model/rows/result.h"
#include "render/render.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline Input *fuzz_input(const uint8_t *data, size_t size)
{
    return input_from_bytes("input", (Slice){(const char *)data, size});
}

/* A failure must say why, and a success must not. */
static inline void fuzz_check(bool is_good, const GError *error)
{
    if (is_good == (error != NULL))
        abort();
}

/* Empty if the input is refused. */
static inline Results *fuzz_rows(RowReader *read, const uint8_t *data, size_t size)
{
    g_autoptr(Input) input = fuzz_input(data, size);
    g_autoptr(GError) error = NULL;
    Results *rows = results_new();
    bool is_good = read(input, results_collect, rows, &error);
    fuzz_check(is_good, error);
    if (!is_good)
        g_ptr_array_set_size(rows, 0);
    return rows;
}

/* In every format, and none may let a terminal's escape character through. */
static inline void fuzz_render(const Report *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (const char *const *name = NAMES("text", "csv", "json", "markdown"); *name; name++)
        renderer_find (*name)(stream, report, (RenderStyle){false, 80});
    fclose(stream);
    if (memchr(text, '\033', size))
        abort();
    free(text);
}
