#include "run/profile/php_layout.h"

/* By the name that a module's build must have. Offsets are from PHP's headers. */
static const struct {
    const char *build;
    uint32_t current_frame, opcodes, filename, inner_function_count, inner_functions;
} versions[] = {
    {"API20220829,NTS", 488, 88, 152, 180, 192},  /* 8.2 */
    {"API20230831,NTS", 488, 80, 144, 172, 184},  /* 8.3 */
    {"API20240924,NTS", 488, 104, 168, 188, 200}, /* 8.4 */
    {"API20250925,NTS", 512, 104, 168, 188, 200}, /* 8.5 */
};

/* Built with GCC, the interpreter goes from each opcode to the next by "jmp *(%r15)". */
static bool keeps_opcode_in_register(Slice code)
{
    enum { FEWEST_JUMPS = 100 };
    static const char jump[] = "\x41\xff\x27";
    size_t count = 0;
    for (size_t i = 0; i + strlen(jump) <= code.length; i++)
        count += memcmp(code.start + i, jump, strlen(jump)) == 0;
    return count >= FEWEST_JUMPS;
}

bool php_layout_find(Symbols *symbols, uint64_t code_offset, EnginePhpLayout *layout,
                     GError **error)
{
    Slice file = symbols ? symbols_bytes(symbols) : slice_of("");
    size_t version = 0;
    while (version < G_N_ELEMENTS(versions) &&
           !memmem(file.start, file.length, versions[version].build,
                   strlen(versions[version].build) + 1))
        version++;
    if (version == G_N_ELEMENTS(versions))
        return error_set(error, "it is not PHP 8.2 to 8.5, or is a thread-safe or debug build");
    GElf_Sym interpreter = symbols_find_name(symbols, "execute_ex");
    GElf_Sym globals = symbols_find_name(symbols, "executor_globals");
    GElf_Sym compile_pointer = symbols_find_name(symbols, "zend_compile_file");
    GElf_Sym frameless = symbols_find_name(symbols, "zend_flf_functions");
    uint64_t offset = 0;
    if (globals.st_size == 0 || compile_pointer.st_size == 0 ||
        !symbols_offset_of(symbols, interpreter.st_value, &offset) || offset > file.length ||
        !keeps_opcode_in_register(
            (Slice){file.start + offset, MIN(interpreter.st_size, file.length - offset)}))
        return error_set(error, "it was not built with GCC's global registers");
    uint64_t start = interpreter.st_value - offset + code_offset;
    *layout = (EnginePhpLayout){
        (int64_t)(globals.st_value - start),
        (int64_t)(compile_pointer.st_value - start),
        (int64_t)(interpreter.st_value - start),
        (int64_t)(interpreter.st_value + interpreter.st_size - start),
        frameless.st_size == sizeof(void *) ? (int64_t)(frameless.st_value - start) : 0,
        versions[version].current_frame,
        versions[version].opcodes,
        versions[version].filename,
        versions[version].inner_function_count,
        versions[version].inner_functions};
    return true;
}
