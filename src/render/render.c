#include "render/render.h"

static const struct {
    const char *name;
    Renderer *render;
} formats[] = {
    {"text", render_text},         {"csv", render_csv},     {"json", render_json},
    {"markdown", render_markdown}, {"junit", render_junit},
};

Renderer *renderer_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(formats[i].name, name) == 0)
            return formats[i].render;
    return NULL;
}
