#include "run/output_capture.h"

#include "base/secrets.h"
#include "base/text.h"

#include <zlib.h>

enum { TAIL_BYTES = 2048, TAIL_LINES = 10, FAILURE_BYTES = 250 };

/* More than the tail is kept, to know a secret that its start cuts in two. */
enum { KEPT_BYTES = TAIL_BYTES + SECRETS_CONTEXT_BYTES };

/* Expected output is looked for in windows that overlap, so a match may be that long. */
enum { WINDOW_BYTES = 1 << 20, OVERLAP_BYTES = 64 << 10 };

struct OutputCapture {
    unsigned long checksum;
    GString *tail;
    GString *windows[2];
    GPtrArray *unseen; /* of the benchmark's Regex */
    const Regex *gave_up;
    const Regex *failure; /* or NULL */
    char *failure_found;
    Secrets *secrets;
};

OutputCapture *output_capture_new(const Benchmark *benchmark)
{
    OutputCapture *capture = g_new0(OutputCapture, 1);
    capture->tail = g_string_new("");
    capture->windows[STREAM_OUTPUT] = g_string_new("");
    capture->windows[STREAM_ERRORS] = g_string_new("");
    capture->unseen = g_ptr_array_new();
    capture->secrets = secrets_new();
    if (!benchmark)
        return capture;
    g_autofree char *command = text_join_words(benchmark->program->words);
    secrets_add_command(capture->secrets, command);
    secrets_add_environment(capture->secrets, benchmark->environment);
    capture->failure = benchmark->failure;
    g_ptr_array_extend(capture->unseen, benchmark->expected, NULL, NULL);
    return capture;
}

void output_capture_note_step(OutputCapture *capture, const char *command, char *const *environment)
{
    secrets_add_command(capture->secrets, command);
    secrets_add_environment(capture->secrets, environment);
}

void output_capture_free(OutputCapture *capture)
{
    if (!capture)
        return;
    g_string_free(capture->tail, TRUE);
    g_string_free(capture->windows[STREAM_OUTPUT], TRUE);
    g_string_free(capture->windows[STREAM_ERRORS], TRUE);
    g_ptr_array_unref(capture->unseen);
    g_ptr_array_unref(capture->secrets);
    g_free(capture->failure_found);
    g_free(capture);
}

static char *describe_failure(const OutputCapture *capture, Slice text, Slice found)
{
    found.length = MIN(found.length, FAILURE_BYTES);
    g_autoptr(GString) quoted = secrets_quote(capture->secrets, text, found);
    return text_printable((Slice){quoted->str, quoted->len});
}

static void search(OutputCapture *capture, Slice text)
{
    RegexMatch match;
    if (capture->failure && !capture->failure_found &&
        regex_search(capture->failure, text, 0, &match) == REGEX_FOUND)
        capture->failure_found =
            describe_failure(capture, text, match.groups[match.groups[1].start ? 1 : 0]);
    for (unsigned i = capture->unseen->len; i-- > 0;) {
        RegexOutcome outcome = regex_search(capture->unseen->pdata[i], text, 0, NULL);
        if (outcome == REGEX_FOUND)
            g_ptr_array_remove_index(capture->unseen, i);
        else if (outcome == REGEX_GAVE_UP)
            capture->gave_up = capture->unseen->pdata[i];
    }
}

/* The start of the line that holds `offset`, so that ^ and $ never match at a cut. */
static size_t line_start(const GString *window, size_t offset)
{
    const char *newline = memrchr(window->str + offset - OVERLAP_BYTES, '\n', OVERLAP_BYTES);
    return newline ? (size_t)(newline + 1 - window->str) : offset;
}

static void feed_window(OutputCapture *capture, GString *window, Slice bytes)
{
    g_string_append_len(window, bytes.start, (gssize)bytes.length);
    if (window->len < WINDOW_BYTES)
        return;
    size_t end = line_start(window, window->len);
    search(capture, (Slice){window->str, end});
    g_string_erase(window, 0, (gssize)line_start(window, end - OVERLAP_BYTES));
}

static void feed_tail(GString *tail, Slice bytes)
{
    bytes = slice_skip(bytes, bytes.length > KEPT_BYTES ? bytes.length - KEPT_BYTES : 0);
    g_string_append_len(tail, bytes.start, (gssize)bytes.length);
    if (tail->len > KEPT_BYTES)
        g_string_erase(tail, 0, (gssize)(tail->len - KEPT_BYTES));
}

void output_capture_feed(OutputCapture *capture, Stream stream, Slice bytes)
{
    if (stream == STREAM_OUTPUT)
        capture->checksum = crc32_z(capture->checksum, (const Bytef *)bytes.start, bytes.length);
    feed_tail(capture->tail, bytes);
    if (capture->unseen->len > 0 || capture->failure)
        feed_window(capture, capture->windows[stream], bytes);
}

const char *output_capture_failure(OutputCapture *capture)
{
    /* An error says more than the status that it causes. */
    for (int stream = STREAM_ERRORS; stream >= STREAM_OUTPUT; stream--)
        search(capture, (Slice){capture->windows[stream]->str, capture->windows[stream]->len});
    return capture->failure_found;
}

bool output_capture_finish(OutputCapture *capture, GError **error)
{
    if (output_capture_failure(capture))
        return error_set(error, "it reported \"%s\"", capture->failure_found);
    if (capture->unseen->len == 0)
        return true;
    const Regex *missing = capture->unseen->pdata[0];
    if (missing == capture->gave_up)
        return regex_set_gave_up(missing, error);
    return error_set(error, "its output does not match the expected \"%s\"",
                     regex_pattern(missing));
}

char *output_capture_hash(const OutputCapture *capture)
{
    return g_strdup_printf("h%08lx", capture->checksum);
}

char **output_capture_last_lines(const OutputCapture *capture)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    Slice kept = {capture->tail->str, capture->tail->len};
    g_autoptr(GString) tail = secrets_quote(
        capture->secrets, kept, slice_skip(kept, kept.length - MIN(kept.length, TAIL_BYTES)));
    for (Slice rest = slice_trim((Slice){tail->str, tail->len}); rest.length > 0;) {
        Slice text = slice_take_until(&rest, '\n');
        text.length -= text.length > 0 && text.start[text.length - 1] == '\r';
        g_autofree char *printable = text_printable(text);
        GString *line = g_string_new(printable);
        g_string_replace(line, "\\x09", "    ", 0);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
        if (lines->len > TAIL_LINES)
            g_ptr_array_remove_index(lines, 0);
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}
