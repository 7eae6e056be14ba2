#include "engine/translate/translate.h"

#include "engine/core/channel.h"
#include "engine/core/hash.h"
#include "engine/core/hooks.h"
#include "engine/core/options.h"
#include "engine/profile/profile.h"
#include "engine/profile/stretch_runs.h"
#include "engine/sim/miss_filter.h"
#include "engine/sim/stretch_counters.h"
#include "engine/translate/backend.h"
#include "engine/translate/instrument.h"
#include "engine/translate/kept_translations.h"
#include "engine/translate/rounding.h"

#include <elf.h>

enum { PIECE_SIZE = 1024 };

/* Its Stretches follow, then their StaticCosts, the program's own code, and the translated code. */
typedef struct {
    Translation translation;
    uint16_t stretch_count, instruction_count;
    uint16_t guest_size, host_size;
    uint8_t guest_instruction_count;
    bool follows_rounding;
    uint32_t function_offset, size_without_lines; /* of the function that it is in */
    uint8_t allocator;
    SizeRule size_rule;
    uint16_t register_updates; /* which decide the loads that the optimiser drops */
    Stretch stretches[];
} Record;

extern const Elf64_Ehdr __ehdr_start;
extern UInt VG_(clo_sim_hints);

static const StaticCosts *instructions_of(const Record *record)
{
    return (const StaticCosts *)(record->stretches + record->stretch_count);
}

static const uint8_t *guest_code_of(const Record *record)
{
    return (const uint8_t *)(instructions_of(record) + record->instruction_count);
}

static const uint8_t *host_code_of(const Record *record)
{
    return guest_code_of(record) + record->guest_size;
}

/* The notes hold the linker's hash of the whole engine, valgrind's core included. */
static uint64_t hash_build(void)
{
    const char *image = (const char *)&__ehdr_start;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(image + __ehdr_start.e_phoff);
    uint64_t hash = 0;
    for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            hash = hash_bytes(hash, (const void *)segments[i].p_vaddr, segments[i].p_filesz);
    tl_assert(hash != 0);
    return hash;
}

/* This only spreads programs over files. A translation is used if the code itself is the same. */
static uint64_t hash_program_paths(uint64_t hash)
{
    Addr starts[STARTUP_SEGMENT_LIMIT];
    int count = VG_(am_get_segment_starts)(SkFileC, starts, STARTUP_SEGMENT_LIMIT);
    for (int i = 0; i < count; i++) {
        const char *path = VG_(am_get_filename)(VG_(am_find_nsegment)(starts[i]));
        hash = path ? hash_bytes(hash, path, VG_(strlen)(path)) : hash;
    }
    return hash;
}

uint64_t translate_init(uint64_t profile_key)
{
    VexArchInfo processor;
    VG_(machine_get_VexArchInfo)(NULL, &processor);
    const uint64_t settings[] = {guest_features(&processor),
                                 VG_(clo_sim_hints),
                                 profile_kind,
                                 options.is_portable,
                                 options.wants_data,
                                 options.instructions.sets,
                                 options.instructions.ways,
                                 options.instructions.line_bits,
                                 options.data.sets,
                                 options.data.ways,
                                 options.data.line_bits,
                                 options.last_level.line_bits,
                                 miss_filter.is_on};
    uint64_t key = hash_bytes(hash_build() ^ profile_key, settings, sizeof settings);
    key = hash_bytes(key, &VG_(clo_vex_control), sizeof VG_(clo_vex_control));
    key = hash_bytes(key, backend->name, VG_(strlen)(backend->name));
    key = hash_program_paths(key);
    kept_open(key);
    return key;
}

/* False if the code may change unannounced, so that its translation must check it each time. */
static bool is_fixed_code(const VexTranslateArgs *job, VexRegisterUpdates *register_updates)
{
    *register_updates = VG_(clo_vex_control).iropt_register_updates_default;
    return job->needs_self_check(job->callback_opaque, register_updates, job->guest_extents) == 0;
}

static bool fits(const Record *record, VexTranslateArgs *job)
{
    Addr address = job->guest_bytes_addr;
    VexRegisterUpdates register_updates = VexRegUpd_INVALID;
    *job->guest_extents = (VexGuestExtents){{address}, {record->guest_size}, 1};
    bool is_in_one_page = address % VKI_PAGE_SIZE + record->guest_size <= VKI_PAGE_SIZE;
    return record->function_offset == (uint32_t)(address - block.function.start) &&
           record->size_without_lines == block.function.size_without_lines &&
           record->follows_rounding == rounding_is_followed() &&
           record->allocator == block.allocator && record->size_rule == block.size_rule &&
           (is_in_one_page ||
            VG_(am_is_valid_for_client)(address, record->guest_size, VKI_PROT_EXEC)) &&
           bytes_are_equal(guest_code_of(record), job->guest_bytes, record->guest_size) &&
           is_fixed_code(job, &register_updates) && register_updates == record->register_updates;
}

static const Record *find_kept(VexTranslateArgs *job)
{
    size_t position = 0;
    for (const Translation *found; (found = kept_next(job->guest_bytes_addr, &position));)
        if (fits((const Record *)found, job))
            return (const Record *)found;
    return NULL;
}

static uint8_t *append(uint8_t *end, const void *bytes, size_t size)
{
    copy_bytes(end, bytes, size);
    return end + size;
}

static Record *make_record(const VexTranslateArgs *job, HostCode code, VexTranslateResult result)
{
    static uint64_t room[TRANSLATION_SIZE_LIMIT / sizeof(uint64_t)];
    Record *record = (Record *)room;
    tl_assert(result.status == VexTransOK && job->guest_extents->n_used == 1);
    *record = (Record){.translation.address = job->guest_bytes_addr,
                       .stretch_count = (uint16_t)block.stretch_count,
                       .instruction_count = (uint16_t)block.instruction_count,
                       .guest_size = job->guest_extents->len[0],
                       .host_size = code.size,
                       .function_offset = (uint32_t)(block.address - block.function.start),
                       .size_without_lines = block.function.size_without_lines,
                       .follows_rounding = rounding_is_followed(),
                       .allocator = (uint8_t)block.allocator,
                       .size_rule = block.size_rule,
                       .guest_instruction_count = (uint8_t)result.n_guest_instrs};
    size_t size = (size_t)(host_code_of(record) + record->host_size - (uint8_t *)record);
    record->translation.size = VG_ROUNDUP(size, sizeof(uint64_t));
    tl_assert(record->translation.size <= sizeof room);
    room[record->translation.size / sizeof(uint64_t) - 1] = 0;
    uint8_t *end = (uint8_t *)record->stretches;
    end = append(end, block.stretches, record->stretch_count * sizeof(Stretch));
    end = append(end, block.instructions, record->instruction_count * sizeof(StaticCosts));
    end = append(end, job->guest_bytes, record->guest_size);
    append(end, code.bytes, record->host_size);
    return record;
}

/* A request to valgrind starts with four rotations, and the decoder looks ahead to find the rest.
 */
static bool may_depend_on_later_code(const Record *record)
{
    enum { PREAMBLE_SIZE = 16, ROTATION_SIZE = 4 };
    const uint8_t *end = host_code_of(record);
    for (size_t back = ROTATION_SIZE; back < PREAMBLE_SIZE && back <= record->guest_size;
         back += ROTATION_SIZE)
        if (bytes_are_equal(end - back, GUEST_REQUEST_START, ROTATION_SIZE))
            return true;
    return false;
}

static void send_to_keep(Record *record, const VexTranslateArgs *job)
{
    VexRegisterUpdates register_updates = VexRegUpd_INVALID;
    if (!options.translations || !block.can_be_kept || may_depend_on_later_code(record) ||
        !is_fixed_code(job, &register_updates))
        return;
    record->register_updates = (uint16_t)register_updates;
    record->translation.checksum = kept_checksum(&record->translation);
    for (size_t sent = 0; sent < record->translation.size; sent += PIECE_SIZE)
        channel_append(ENGINE_TRANSLATIONS, (const uint8_t *)record + sent,
                       MIN(PIECE_SIZE, record->translation.size - sent));
}

static void install(const Record *record, const VexTranslateArgs *job)
{
    tl_assert(record->host_size <= job->host_bytes_size);
    copy_bytes(job->host_bytes, host_code_of(record), record->host_size);
    *job->host_bytes_used = record->host_size;
    backend->install(&(Installation){{host_code_of(record), record->host_size},
                                     record->stretches,
                                     record->stretch_count,
                                     instructions_of(record)},
                     job->host_bytes);
}

bool translate_must_start_afresh(void)
{
    return backend->is_full() || stretch_counters_are_nearly_full() ||
           (profile_kind == PROFILE_OF_CODE && stretch_runs_are_nearly_full());
}

/* No translated code may be running. */
static void start_afresh(void)
{
    VG_(discard_translations)(0, ~(ULong)0, ENGINE_NAME);
    profile_send();
    backend->forget();
    stretch_counters_forget();
    stretch_runs_forget();
}

WRAPPER(VexTranslateResult, LibVEX_Translate, (VexTranslateArgs * job))
{
    if (translate_must_start_afresh())
        start_afresh();
    block.address = job->guest_bytes_addr;
    bool follows_calls = profile_kind == PROFILE_OF_CODE && instrument_is_enabled();
    block.function =
        follows_calls ? mappings_find_function(job->guest_bytes_addr) : (CodeFunction){0};
    block.starts_function = block.function.start == job->guest_bytes_addr;
    block.allocator = allocators_find(job->guest_bytes_addr, &block.size_rule);
    /* Redirected and hooked functions depend on more than their own code. */
    bool is_ordinary = !job->preamble_function && job->disp_cp_xindir &&
                       !hooks_exist(job->guest_bytes_addr) && instrument_is_enabled();
    const Record *kept = is_ordinary ? find_kept(job) : NULL;
    if (kept) {
        install(kept, job);
        return (VexTranslateResult){.status = VexTransOK,
                                    .offs_profInc = -1,
                                    .n_guest_instrs = kept->guest_instruction_count};
    }
    VexTranslateResult result = {0};
    HostCode code = backend->compile(job, &result);
    Record *record = make_record(job, code, result);
    if (is_ordinary)
        send_to_keep(record, job);
    install(record, job);
    return result;
}
