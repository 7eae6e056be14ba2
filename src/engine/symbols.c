#include "engine/symbols.h"

#include "engine/text.h"

#include <elf.h>

#define GO_SECTION ".go.buildinfo"

/* A name that ends in * stands for all that start so. */
static const char *const function_names[FUNCTION_COUNT] = {
    [FUNCTION_GETENV] = "getenv",
    [FUNCTION_LIBC_START] = "__libc_start_main",
    [FUNCTION_PHP_SCRIPT] = "php_execute_script",
    [FUNCTION_PHP_EVAL] = "zend_eval_string_ex",
    [FUNCTION_PHP_COMPILE] = "compile_file",
    [FUNCTION_PHP_COMPILE_STRING] = "compile_string",
    [FUNCTION_PHP_COLLECT] = "zend_gc_collect_cycles",
    [FUNCTION_PHP_CLOSE_SOURCE] = "zend_destroy_file_handle",
    [FUNCTION_PHP_EXECUTE] = "zend_execute",
    [FUNCTION_PHP_SHUTDOWN] = "php_request_shutdown",
    [FUNCTION_PYTHON_SCRIPT] = "_PyRun_AnyFileObject",
    [FUNCTION_PYTHON_EVAL] = "PyEval_EvalCode",
    [FUNCTION_PYTHON_SHUTDOWN] = "Py_FinalizeEx",
    [FUNCTION_RUBY_SCRIPT] = "ruby_run_node",
    [FUNCTION_PERL_SCRIPT] = "perl_run",
    [FUNCTION_PERL_SHUTDOWN] = "perl_destruct",
    [FUNCTION_MKSTEMP] = "mkstemp",
    [FUNCTION_MKOSTEMP] = "mkostemp",
    [FUNCTION_MKSTEMPS] = "mkstemps",
    [FUNCTION_MKDTEMP] = "mkdtemp",
    [FUNCTION_PHP_REQUEST] = "php_request_startup",
    [FUNCTION_PHP_ROUTER] = "zend_execute_scripts",
    [FUNCTION_GOOGLE_OLD_STATE] = "_ZN9benchmark5StateC1El*",
    [FUNCTION_GOOGLE_STATE] = "_ZN9benchmark5StateC1ENS*",
    [FUNCTION_GOOGLE_START] = "_ZN9benchmark5State16StartKeepRunningEv",
    [FUNCTION_GOOGLE_FINISH] = "_ZN9benchmark5State17FinishKeepRunningEv",
    [FUNCTION_GOOGLE_PAUSE] = "_ZN9benchmark5State11PauseTimingEv",
    [FUNCTION_GOOGLE_RESUME] = "_ZN9benchmark5State12ResumeTimingEv",
    [FUNCTION_GO_RUN] = "testing.(*B).runN",
    [FUNCTION_GO_SKIP] = "testing.(*common).SkipNow",
    [FUNCTION_GO_START] = "testing.(*B).StartTimer",
    [FUNCTION_GO_STOP] = "testing.(*B).StopTimer",
    [FUNCTION_GO_RESET] = "testing.(*B).ResetTimer",
    [FUNCTION_GO_MONITOR] = "runtime.sysmon",
    [FUNCTION_GO_TICKS] = "runtime.cputicks.abi0",
    [FUNCTION_GO_GENERATOR] = "runtime.rand",
    [FUNCTION_GO_RAND_INT] = "math/rand.(*runtimeSource).Int63",
    [FUNCTION_GO_RAND_UINT] = "math/rand.(*runtimeSource).Uint64",
    [FUNCTION_GO_RAND_V2] = "math/rand/v2.runtimeSource.Uint64",
    [FUNCTION_GO_RAND_V2_POINTER] = "math/rand/v2.(*runtimeSource).Uint64",
    [FUNCTION_GO_TEMPORARY_NAME] = "os.nextRandom",
    [FUNCTION_GO_OLD_RAND] = "math/rand.fastrand64",
    [FUNCTION_GO_OLD_TEMPORARY_NAME] = "os.fastrand",
    [FUNCTION_NODE_SCRIPT] = "_ZN4node14StartExecutionEPNS_11Environment*",
    [FUNCTION_V8_IDENTITY_HASH] = "_ZN2v88internal7Isolate20GenerateIdentityHashEj",
    [FUNCTION_V8_STRING_SEED] = "_ZN2v84base21RandomNumberGenerator9NextInt64Ev",
    [FUNCTION_V8_HEAP_ADDRESS] = "_ZN2v84base2OS17GetRandomMmapAddrEv",
    [FUNCTION_V8_MATH_RANDOM] = "_ZN2v88internal10MathRandom11RefillCache*",
    [FUNCTION_OPENSSL_RANDOM] = "RAND_bytes_ex",
    [FUNCTION_OPENSSL_PRIVATE_RANDOM] = "RAND_priv_bytes_ex",
    [FUNCTION_JANSSON_SEED] = "json_object_seed",
    [FUNCTION_RUST_UNWIND] = "rust_eh_personality",
};

typedef struct {
    int descriptor;
    const Elf64_Shdr *sections;
    size_t section_count;
} File;

/* With a zero byte after it. NULL if the file ends before. */
static void *read_part(int descriptor, uint64_t offset, uint64_t size)
{
    struct vg_stat status;
    if (VG_(fstat)(descriptor, &status) != 0 || size > MIN((uint64_t)status.size, INT32_MAX))
        return NULL;
    char *bytes = VG_(malloc)("symbols", size + 1);
    SysRes result = VG_(pread)(descriptor, bytes, (Int)size, (OffT)offset);
    bytes[size] = '\0';
    if (!sr_isError(result) && sr_Res(result) == size)
        return bytes;
    VG_(free)(bytes);
    return NULL;
}

/* A replacement is named like _vgr00000ZU_LIBRARY_function, with NONE for the program itself. */
static void note_request(const char *name, Symbols *symbols)
{
    enum { LIBRARY_START = sizeof "_vgr00000ZU_" - 1 };
    bool is_replacement = (name[3] == 'r' || name[3] == 'w') && VG_(strlen)(name) > LIBRARY_START &&
                          name[LIBRARY_START - 3] == 'Z';
    symbols->talks_to_valgrind |= is_replacement || name[3] == 'n';
    symbols->replaces_in_libraries |= is_replacement && !skip_prefix(name + LIBRARY_START, "NONE_");
}

static void note_function(const char *name, uint64_t offset, Symbols *symbols)
{
    symbols->has_functions = true;
    if (skip_prefix(name, "_vg"))
        note_request(name, symbols);
    for (Function function = 0; function < FUNCTION_COUNT; function++) {
        const char *wanted = function_names[function];
        const char *rest = name;
        for (; *wanted && *rest == *wanted; rest++)
            wanted++;
        if (*wanted ? *wanted == '*' && !wanted[1] && !VG_(strchr)(rest, '.')
                    : *rest == '\0' || *rest == '@')
            symbols->offsets[function] = offset;
    }
}

static void read_table(const File *file, const Elf64_Shdr *table, Symbols *symbols)
{
    const Elf64_Shdr *strings = &file->sections[table->sh_link];
    Elf64_Sym *entries = read_part(file->descriptor, table->sh_offset, table->sh_size);
    char *names = read_part(file->descriptor, strings->sh_offset, strings->sh_size);
    for (size_t i = 0; entries && names && i < table->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *entry = &entries[i];
        if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_shndx == SHN_UNDEF ||
            entry->st_shndx >= file->section_count || entry->st_name >= strings->sh_size)
            continue;
        const Elf64_Shdr *home = &file->sections[entry->st_shndx];
        note_function(names + entry->st_name, entry->st_value - home->sh_addr + home->sh_offset,
                      symbols);
    }
    VG_(free)(entries);
    VG_(free)(names);
}

/* Stripping leaves these sections. */
static void find_language(const File *file, size_t names_index, Symbols *symbols)
{
    if (names_index >= file->section_count)
        return;
    const Elf64_Shdr *strings = &file->sections[names_index];
    char *names = read_part(file->descriptor, strings->sh_offset, strings->sh_size);
    for (size_t i = 0; names && i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        const char *name = section->sh_name < strings->sh_size ? names + section->sh_name : "";
        symbols->is_go |= VG_STREQ(name, GO_SECTION);
        char *compilers = VG_STREQ(name, ".comment")
                              ? read_part(file->descriptor, section->sh_offset, section->sh_size)
                              : NULL;
        for (size_t at = 0; compilers && at < section->sh_size; at++)
            symbols->is_rust |= skip_prefix(compilers + at, "rustc version") != NULL;
        VG_(free)(compilers);
    }
    VG_(free)(names);
}

Symbols symbols_read(int descriptor)
{
    Symbols symbols = {0};
    Elf64_Ehdr header;
    SysRes result = VG_(pread)(descriptor, &header, sizeof header, 0);
    if (sr_isError(result) || sr_Res(result) != sizeof header ||
        VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return symbols;
    Elf64_Shdr *sections = read_part(descriptor, header.e_shoff, header.e_shnum * sizeof *sections);
    File file = {descriptor, sections, sections ? header.e_shnum : 0};
    for (size_t i = 0; i < file.section_count; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < file.section_count)
            read_table(&file, &sections[i], &symbols);
    symbols.is_rust = symbols.offsets[FUNCTION_RUST_UNWIND] != 0;
    find_language(&file, header.e_shstrndx, &symbols);
    VG_(free)(sections);
    return symbols;
}
