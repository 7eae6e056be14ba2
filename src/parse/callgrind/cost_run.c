#include "parse/callgrind/cost_run.h"

#include "base/input.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi,popcnt")))
#define HOT static inline WITH_AVX2 __attribute__((always_inline))

enum { VECTOR = sizeof(__m256i), FEWEST_EVENTS = 5, TABLE_BITS = 12 };
G_STATIC_ASSERT((int)INPUT_PADDING >= 2 * VECTOR);

/* A sum of so many lines, each with counts below the limit, fits 32 bits. */
enum { COUNT_LIMIT = 1 << 24, LINE_LIMIT = 256 };

/* Two vectors of text seldom hold more lines. */
enum { USUAL_LINE_ENDS = 8 };

typedef struct {
    __m256i text; /* what follows the positions, up to and with the newline, and then zeros */
    uint32_t counts[RUN_EVENT_LIMIT];
} KnownCounts;

struct CostRunReader {
    KnownCounts known[1 << TABLE_BITS];
    /* The lines of a block are found first, so that none waits for the length of the one before. */
    const char *first_line; /* NULL until then */
    size_t first_line_number;
    uint32_t *line_offsets; /* one for each line, and one for the end */
    size_t line_count, capacity;
};

CostRunReader *cost_run_reader_new(size_t event_count)
{
    if (event_count < FEWEST_EVENTS || event_count > RUN_EVENT_LIMIT ||
        !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi"))
        return NULL;
    return g_aligned_alloc0(1, sizeof(CostRunReader), VECTOR);
}

void cost_run_reader_free(CostRunReader *runs)
{
    if (runs)
        g_free(runs->line_offsets);
    g_aligned_free(runs);
}

void cost_run_reader_start_block(CostRunReader *runs)
{
    if (runs)
        runs->first_line = NULL;
}

HOT __m256i load(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

HOT uint32_t find_bytes(const char *bytes, char wanted)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(bytes), _mm256_set1_epi8(wanted)));
}

static WITH_AVX2 void find_lines(CostRunReader *runs, Slice text)
{
    if (runs->capacity < text.length + 4 * VECTOR) {
        runs->capacity = 2 * text.length + 4 * VECTOR;
        runs->line_offsets = g_renew(uint32_t, runs->line_offsets, runs->capacity);
    }
    uint32_t *next = runs->line_offsets;
    *next++ = 0;
    for (uint32_t offset = 0; offset < text.length; offset += 2 * VECTOR) {
        uint64_t ends = find_bytes(text.start + offset, '\n') |
                        (uint64_t)find_bytes(text.start + offset + VECTOR, '\n') << VECTOR;
        uint32_t *slot = next;
        next += __builtin_popcountll(ends);
        /* It writes past the last, as a loop of the right length would be mispredicted. */
        do {
#pragma GCC unroll 8
            for (size_t i = 0; i < USUAL_LINE_ENDS; i++, ends &= ends - 1)
                *slot++ = offset + 1 + (uint32_t)_tzcnt_u64(ends);
        } while (ends);
    }
    while (next[-1] > text.length)
        next--;
    runs->first_line = text.start;
    runs->line_count = (size_t)(next - runs->line_offsets) - 1;
}

/* VECTOR unless they are shorter than that, and each has one space after it. */
HOT size_t measure_positions(const char *line, size_t count)
{
    uint32_t ends =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(' ' + 1), load(line)));
    uint32_t odd = (ends ^ find_bytes(line, ' ')) | (ends & ends << 1);
    for (size_t i = 1; i < count; i++)
        ends &= ends - 1;
    return G_UNLIKELY(odd & (ends ^ (ends - 1))) ? VECTOR : _tzcnt_u32(ends);
}

HOT __m256i load_text(const char *counts, size_t length)
{
    static const int64_t ones_then_zeros[8] = {-1, -1, -1, -1};
    return load(counts) & load((const char *)ones_then_zeros + VECTOR - length);
}

/* The one place in `table` where the text may be. */
HOT KnownCounts *find_place(KnownCounts *table, __m256i text)
{
    __m128i sum = _mm_add_epi64(_mm256_castsi256_si128(text),
                                _mm_slli_epi64(_mm256_extracti128_si256(text, 1), 3));
    return &table[((uint64_t)sum[0] + 5 * (uint64_t)sum[1]) * UINT64_C(0x9e3779b97f4a7c15) >>
                  (64 - TABLE_BITS)];
}

/* False for counts that are large, or not plain. */
HOT bool read_counts(const char *cursor, size_t event_count, uint32_t *counts)
{
    _mm256_storeu_si256((void *)counts, _mm256_setzero_si256());
    _mm256_storeu_si256((void *)&counts[RUN_EVENT_LIMIT / 2], _mm256_setzero_si256());
    for (size_t column = 0; *cursor == ' ' && *++cursor != '\n'; column++) {
        const char *start = cursor;
        uint32_t count = 0;
        for (; *cursor >= '0' && *cursor <= '9' && count < COUNT_LIMIT; cursor++)
            count = count * 10 + (uint32_t)(*cursor - '0');
        if (cursor == start || count >= COUNT_LIMIT || column == event_count)
            return false;
        counts[column] = count;
    }
    return *cursor == '\n';
}

/* NULL for a line that is not plain. */
HOT const uint32_t *find_counts(CostRunReader *runs, size_t event_count, Slice counts)
{
    if (G_UNLIKELY(counts.length > VECTOR))
        return NULL;
    __m256i text = load_text(counts.start, counts.length);
    KnownCounts *known = find_place(runs->known, text);
    __m256i difference = known->text ^ text;
    if (G_UNLIKELY(!_mm256_testz_si256(difference, difference))) {
        known->text = _mm256_setzero_si256();
        if (!read_counts(counts.start, event_count, known->counts))
            return NULL;
        known->text = text;
    }
    return known->counts;
}

/* Inlined with a constant `position_count`, it loses the loop over positions. */
HOT void add_up_lines(const CallgrindReader *reader, size_t position_count, CostRun *run)
{
    CostRunReader *runs = reader->cost_runs;
    const char *text = runs->first_line;
    size_t lines_before = reader->line_number - runs->first_line_number;
    const uint32_t *first = runs->line_offsets + lines_before;
    const uint32_t *end = first + MIN(runs->line_count - lines_before, LINE_LIMIT);
    const uint32_t *offset = first;
    __m256i low_sums = _mm256_setzero_si256();
    __m256i high_sums = low_sums;
    for (; offset < end; offset++) {
        const char *line = text + offset[0];
        if (G_UNLIKELY(!starts_position(*line))) {
            if (memcmp(line, "jcnd=", 5) != 0 && memcmp(line, "jump=", 5) != 0)
                break;
            continue;
        }
        size_t length = measure_positions(line, position_count);
        const uint32_t *counts = length == VECTOR
                                     ? NULL
                                     : find_counts(runs, reader->event_count,
                                                   slice_between(line + length, text + offset[1]));
        if (G_UNLIKELY(!counts))
            break;
        low_sums = _mm256_add_epi32(low_sums, load(counts));
        high_sums = _mm256_add_epi32(high_sums, load(&counts[RUN_EVENT_LIMIT / 2]));
    }
    run->end = text + *offset;
    run->line_count = (size_t)(offset - first);
    _mm256_storeu_si256((void *)run->sums, low_sums);
    _mm256_storeu_si256((void *)&run->sums[RUN_EVENT_LIMIT / 2], high_sums);
}

WITH_AVX2 void cost_run_read(const CallgrindReader *reader, const char *cursor, CostRun *run)
{
    CostRunReader *runs = reader->cost_runs;
    if (!runs->first_line) {
        find_lines(runs, slice_between(cursor, reader->block_end));
        runs->first_line_number = reader->line_number;
    }
    if (reader->position_count == 1)
        add_up_lines(reader, 1, run);
    else if (reader->position_count == 2)
        add_up_lines(reader, 2, run);
    else
        add_up_lines(reader, POSITION_LIMIT, run);
}

HOT uint32_t find_digits(const char *bytes)
{
    __m256i shifted = _mm256_add_epi8(load(bytes), _mm256_set1_epi8(INT8_MAX - '9'));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpgt_epi8(shifted, _mm256_set1_epi8(INT8_MAX - 10)));
}

WITH_AVX2 const char *cost_line_skip(const CallgrindReader *reader, const char *line)
{
    size_t start = measure_positions(line, reader->position_count);
    uint64_t ends = find_bytes(line, '\n') | (uint64_t)find_bytes(line + VECTOR, '\n') << VECTOR;
    uint64_t spaces = find_bytes(line, ' ') | (uint64_t)find_bytes(line + VECTOR, ' ') << VECTOR;
    uint64_t counts = ((ends - 1) & ~ends) >> start << start;
    uint64_t digits = (find_digits(line) | (uint64_t)find_digits(line + VECTOR) << VECTOR) & counts;
    /* Fewer than 16 digits in a row cannot overflow. */
    uint64_t long_numbers = digits;
    for (unsigned length = 1; length < 16; length *= 2)
        long_numbers &= long_numbers >> length;
    bool is_plain = start < VECTOR && ends != 0 && (counts & ~(digits | spaces)) == 0 &&
                    long_numbers == 0 &&
                    (size_t)__builtin_popcountll(spaces & counts) <= reader->event_count;
    return is_plain ? line + _tzcnt_u64(ends) + 1 : line;
}

#else

CostRunReader *cost_run_reader_new(size_t event_count G_GNUC_UNUSED)
{
    return NULL;
}

void cost_run_reader_free(CostRunReader *runs G_GNUC_UNUSED)
{
}

void cost_run_reader_start_block(CostRunReader *runs G_GNUC_UNUSED)
{
}

void cost_run_read(const CallgrindReader *reader G_GNUC_UNUSED, const char *cursor, CostRun *run)
{
    *run = (CostRun){.end = cursor};
}

const char *cost_line_skip(const CallgrindReader *reader G_GNUC_UNUSED, const char *line)
{
    return line;
}

#endif
