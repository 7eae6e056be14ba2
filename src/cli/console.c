#include "cli/console.h"

#include "base/secrets.h"
#include "base/text.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

const Option format_options[] = {
    {KEY_format, 0, "text|csv|json|markdown", "how to print the result"},
    {0},
};

const Option verdict_format_options[] = {
    {KEY_format, 0, "text|csv|json|markdown|junit", "how to print the result"},
    {0},
};

static bool progress_is_shown;
static char stage[200];

static bool is_capable_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static size_t terminal_width(int descriptor)
{
    struct winsize size = {0};
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

Renderer *console_renderer(const Settings *settings, Renderer *fallback, GError **error)
{
    const Setting *setting = settings_find(settings, KEY_format);
    Renderer *renderer = setting ? renderer_find(setting->value) : fallback;
    if (renderer && renderer != render_junit)
        return renderer;
    setting_reject(setting, error,
                   renderer ? "is only for check and compare"
                            : "is not text, csv, json or markdown");
    return NULL;
}

Renderer *console_verdict_renderer(const Settings *settings, GError **error)
{
    const Setting *setting = settings_find(settings, KEY_format);
    Renderer *renderer = setting ? renderer_find(setting->value) : render_text;
    if (!renderer)
        setting_reject(setting, error, "is not text, csv, json, markdown or junit");
    return renderer;
}

void console_print(Renderer *render, const Report *report)
{
    RenderStyle style = {
        .colour = is_capable_terminal(STDOUT_FILENO) && text_is_empty(g_getenv("NO_COLOR")),
        .width = terminal_width(STDOUT_FILENO),
    };
    console_progress("");
    render(stdout, report, style);
}

bool console_shows_view(const Settings *settings)
{
    Renderer *render = console_renderer(settings, render_text, NULL);
    return render == render_text || render == render_markdown;
}

void console_note(const Settings *settings, Report *report, const char *note)
{
    if (console_shows_view(settings))
        report_add_note(report, "%s", note);
    else
        console_message(note);
}

bool console_flush(GError **error)
{
    errno = EIO;
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_set_errno(error, "cannot write to standard output");
    return true;
}

void console_message(const char *message)
{
    g_autofree char *masked = secrets_mask(message);
    g_autofree char *printable = text_printable(slice_of(masked));
    console_progress("");
    fflush(stdout);
    fprintf(stderr, "%s%s\n", message[0] == ' ' ? "" : "benchcli: ", printable);
}

void console_messages(const GPtrArray *messages)
{
    for (size_t i = 0; i < messages->len; i++)
        console_message(messages->pdata[i]);
}

static void set_stage(const char *text)
{
    g_strlcpy(stage, text, sizeof stage);
}

void console_progress(const char *line)
{
    if ((!*line && !progress_is_shown) || !is_capable_terminal(STDERR_FILENO))
        return;
    size_t width = terminal_width(STDERR_FILENO);
    g_autofree char *whole = g_strconcat(*line ? stage : "", line, NULL);
    g_autofree char *printable = text_printable(slice_of(whole));
    g_autofree char *fitted = text_shorten(printable, (width > 1 ? width : 80) - 1);
    fprintf(stderr, "\r%s\033[K", fitted);
    progress_is_shown = *line != '\0';
}

static void echo(Slice bytes)
{
    descriptor_write_all(STDERR_FILENO, bytes);
}

const Observer console_observer = {console_message, set_stage, console_progress, echo};
