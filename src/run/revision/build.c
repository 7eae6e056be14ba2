#include "run/revision/build.h"

#include "base/text.h"
#include "run/output_capture.h"

typedef struct {
    OutputCapture *capture;
    const BuildWatch *watch;
} Listener;

static bool receive(Stream stream, Slice bytes, void *context)
{
    const Listener *listener = context;
    output_capture_feed(listener->capture, stream, bytes);
    listener->watch->show_output(bytes, listener->watch->context);
    return true;
}

/* Sets `*fault` to what went wrong, or to "". A server that the build starts is ended with it. */
static bool run_build(const char *command, const char *folder, const BuildWatch *watch,
                      char **fault, GPtrArray *messages, GError **error)
{
    g_autoptr(OutputCapture) capture = output_capture_new(NULL);
    g_auto(GStrv) environment = g_get_environ();
    output_capture_note_step(capture, command, environment);
    ProcessSpec spec = {.words = (char *const *)NAMES("/bin/sh", "-c", command),
                        .environment = environment,
                        .folder = folder,
                        .input = "/dev/null"};
    ProcessWatch process = {receive, &(Listener){capture, watch}, -1,
                            .interrupt = watch->interrupt};
    ProcessOutcome outcome;
    if (!process_run(&spec, &process, &outcome, error) || outcome.stop == STOP_INTERRUPT)
        return false;
    if (outcome.end.wait_status == 0) {
        *fault = g_strdup("");
        return true;
    }
    g_autofree char *status = process_describe_status(outcome.end.wait_status);
    g_auto(GStrv) lines = output_capture_last_lines(capture);
    *fault = g_strdup("its build failed");
    g_ptr_array_add(messages, g_strdup_printf("the build \"%s\" %s%s", command, status,
                                              *lines ? "; its output ended with:" : ""));
    for (char **line = lines; *line; line++)
        g_ptr_array_add(messages, g_strconcat("  | ", *line, NULL));
    return true;
}

const char *build_folder(const Target *target)
{
    size_t position = 0;
    const Setting *first = settings_next(target->settings, KEY_folder, &position);
    return first ? first->value : "";
}

bool build_targets(GPtrArray *targets, const BuildWatch *watch, GPtrArray *messages, GError **error)
{
    g_autoptr(GHashTable) faults = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < targets->len; i++) {
        Target *target = targets->pdata[i];
        const char *command = settings_text(target->settings, KEY_build, "");
        g_autofree char *key = g_strjoin("\n", build_folder(target), command, NULL);
        char *fault = g_hash_table_lookup(faults, key);
        if (*command && !fault) {
            if (!run_build(command, build_folder(target), watch, &fault, messages, error))
                return false;
            g_hash_table_insert(faults, g_steal_pointer(&key), fault);
        }
        text_replace(&target->problem, text_is_empty(fault) ? NULL : g_strdup(fault));
    }
    return true;
}

char *build_recipe(const GPtrArray *targets)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < targets->len; i++) {
        const char *command =
            settings_text(((const Target *)targets->pdata[i])->settings, KEY_build, "");
        if (*command && g_hash_table_add(seen, (void *)command))
            g_string_append_printf(text, "%s\n", command);
    }
    return text->len > 0 ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1)
                         : g_strdup("");
}

bool build_may_go_on(const GPtrArray *targets)
{
    for (size_t i = 0; i < targets->len; i++) {
        const Settings *settings = ((const Target *)targets->pdata[i])->settings;
        if (*settings_text(settings, KEY_build, "") && !settings_flag(settings, KEY_incremental))
            return false;
    }
    return true;
}
