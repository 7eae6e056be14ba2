#include "run/plan/run_setup.h"

#include "base/secrets.h"
#include "base/text.h"
#include "run/process/environment.h"
#include "run/process/process.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* The linker's hash of the file, or else its size. */
static void describe_build(const char *path, const char *name, Setup *setup)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    const void *id = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : -1;
    size_t file_size = 0;
    if (size > 0)
        setup_set_hash(setup, name, (Slice){id, (size_t)size});
    else if (elf_kind(elf) == ELF_K_ELF && elf_rawfile(elf, &file_size))
        setup_set_hash(setup, name, (Slice){(const char *)&file_size, sizeof file_size});
    elf_end(elf);
}

/* Valgrind shows a program one of a few processors, by these features, and libc picks code by it.
 */
static const char *describe_processor(const Tool *tool G_GNUC_UNUSED)
{
#ifdef __x86_64__
    if (!tool->valgrind && __builtin_cpu_supports("avx512vl"))
        return "avx512";
    return __builtin_cpu_supports("avx2")    ? "avx2"
           : __builtin_cpu_supports("avx")   ? "avx"
           : __builtin_cpu_supports("ssse3") ? "ssse3"
                                             : "sse2";
#elif defined(__aarch64__)
    return getauxval(AT_HWCAP) & HWCAP_ATOMICS ? "arm64-lse" : "arm64";
#else
    return "other";
#endif
}

/* Checkouts whose paths have one length are taken to be the same folder. */
static void describe_paths(const Benchmark *benchmark, Setup *setup)
{
    CheckoutPaths checkout = benchmark->tool->checkout;
    g_autofree char *real = realpath(benchmark->folder ? benchmark->folder : ".", NULL);
    g_autofree char *folder = checkout_paths_restore(checkout, real ? real : "");
    g_autofree char *file = checkout_paths_restore(checkout, benchmark->program->file);
    g_autofree char *program_folder = g_path_get_dirname(file);
    const char *home = g_environ_getenv(benchmark->own_environment, "HOME");
    setup_set(setup, SETUP_FOLDER, folder);
    if (checkout.folder)
        setup_set(setup, SETUP_CHECKOUT_LENGTH,
                  number_grouped((int64_t)strlen(checkout.folder)).text);
    /* Within the project, the code decides where its files are. */
    if (!path_is_within(program_folder, folder) &&
        !(benchmark->project && path_is_within(benchmark->program->file, benchmark->project)))
        setup_set(setup, SETUP_PROGRAM_FOLDER, program_folder);
    if (home)
        setup_set(setup, SETUP_HOME, home);
    if (benchmark->tool->probe) {
        g_autofree char *probe_folder = g_path_get_dirname(benchmark->tool->probe);
        setup_set(setup, SETUP_PROBE_FOLDER, probe_folder);
    }
}

static void describe_interpreter_options(const Benchmark *benchmark, Setup *setup)
{
    const Program *program = benchmark->program;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = program->words + 1; *word && strcmp(*word, program->file) != 0; word++)
        g_strv_builder_add(builder, *word);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    for (char **option = options; *option; option++)
        text_replace(option, checkout_paths_restore(benchmark->tool->checkout, *option));
    g_autofree char *line = text_join_words(options);
    g_autofree char *masked = secrets_mask(line);
    if (*masked)
        setup_set(setup, SETUP_OPTIONS, masked);
}

char *run_setup_before(const Benchmark *benchmark, const Target *target)
{
    g_autoptr(Setup) setup = setup_unpack(target->parameters ? target->parameters : "");
    g_autofree char *iterations = g_strdup_printf("%" G_GINT64_FORMAT, target->variant.iterations);
    if (target->variant.iterations > 0)
        setup_set(setup, SETUP_ITERATIONS, iterations);
    const Program *program = benchmark->program;
    const Tool *tool = benchmark->tool;
    setup_set(setup, SETUP_CPU, describe_processor(tool));
    environment_describe(benchmark->own_environment, tool->checkout, setup);
    environment_describe_given(target->settings, tool->checkout, setup);
    /* PHP's are known by the settings that they make. */
    if (program->uses_given_interpreter && program->language != language_php)
        describe_interpreter_options(benchmark, setup);
    if (*tool->seed.name)
        setup_set(setup, SETUP_SEED, tool->seed.name);
    if (tool->valgrind)
        describe_paths(benchmark, setup);

    /* An interpreter that is built in the work tree is the code under test. */
    g_autofree char *interpreter = program->language ? realpath(program->words[0], NULL) : NULL;
    if (interpreter && !(benchmark->project && path_is_within(interpreter, benchmark->project)))
        describe_build(interpreter, SETUP_BUILD, setup);
    Dl_info libc;
    if (dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc))
        describe_build(libc.dli_fname, SETUP_LIBC_BUILD, setup);
    return setup_pack(setup);
}

char *run_setup_after(const Benchmark *benchmark, const RunData *data, const char *http_statuses)
{
    g_autoptr(Setup) setup = setup_unpack(benchmark->blank_row->setup);
    if (data->took_random_bytes)
        setup_set(setup, SETUP_RANDOM, "system");
    if (data->compiled_module)
        setup_set(setup, SETUP_PYTHON_COMPILED, data->compiled_module);
    if (*http_statuses)
        setup_set(setup, SETUP_HTTP_STATUS, http_statuses);
    if (data->threads > 1)
        setup_set(setup, SETUP_PROCESSORS, number_grouped(count_usable_processors()).text);
    if (benchmark->php_setup)
        php_setup_describe(benchmark->php_setup, setup);
    return setup_pack(setup);
}

char *run_setup_of_whole_run(const Benchmark *benchmark, const char *of_phases)
{
    g_autoptr(Setup) setup = setup_unpack(of_phases);
    g_autofree char *requests = g_strdup_printf("%" G_GINT64_FORMAT, benchmark->tool->requests);
    if (benchmark->tool->requests > 0)
        setup_set(setup, SETUP_REQUESTS, requests);
    return setup_pack(setup);
}
