#include "run/revision/build.h"

#include "base/regex.h"
#include "base/text.h"
#include "run/git/overlay.h"
#include "run/output_capture.h"

#include <stdlib.h>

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

static void describe_tools(GString *text)
{
    for (const char *const *name =
             NAMES("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "RUSTFLAGS",
                   "RUSTUP_TOOLCHAIN", "GOFLAGS", "PKG_CONFIG_PATH");
         *name; name++)
        g_string_append_printf(text, "%s\n", g_getenv(*name) ? g_getenv(*name) : "");
    for (const char *const *name =
             NAMES("cc", "c++", "gcc", "g++", "clang", "ld", "rustc", "go", "javac");
         *name; name++) {
        g_autofree char *found = g_find_program_in_path(*name);
        g_autofree char *real = found ? realpath(found, NULL) : NULL;
        g_autofree char *state = file_fingerprint(real ? real : "");
        g_string_append_printf(text, "%s\n", state);
    }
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
    if (text->len == 0)
        return g_strdup("");
    describe_tools(text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

bool build_is_by_package_manager(const GPtrArray *targets)
{
    static FixedRegex known = {
        .pattern =
            "^(?:(?:composer|cargo|go|(?:npm|pnpm|yarn|pip3?) (?:install|ci))\\b[^;&|\\n]*)?\\z"};
    for (size_t i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        if (!regex_matches(&known, slice_of(settings_text(target->settings, KEY_build, "")), NULL))
            return false;
    }
    return true;
}
