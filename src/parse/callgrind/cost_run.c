#include "parse/callgrind/cost_run.h"

#include "base/input.h"

#ifdef __x86_64__
#include <emmintrin.h>

enum { VECTOR = sizeof(__m128i), FEWEST_EVENTS = 5, TABLE_BITS = 10 };
G_STATIC_ASSERT((int)INPUT_PADDING >= 3 * VECTOR);

/* A sum of so many lines, each with counts below the limit, fits 32 bits. */
enum { COUNT_LIMIT = 1 << 24, LINE_LIMIT = 256 };

typedef union {
    __m128i vectors[RUN_EVENT_LIMIT / 4];
    uint32_t columns[RUN_EVENT_LIMIT];
} SmallCounts;

/* What follows the positions, up to and with the newline, and then zeros. */
typedef struct {
    __m128i first, second;
} CountsText;

typedef struct KnownCounts {
    CountsText text;
    SmallCounts counts;
} KnownCounts;

KnownCounts *known_counts_new(size_t event_count)
{
    return event_count >= FEWEST_EVENTS && event_count <= RUN_EVENT_LIMIT
               ? g_new0(KnownCounts, 1 << TABLE_BITS)
               : NULL;
}

static __m128i load(const char *bytes)
{
    return _mm_loadu_si128((const __m128i *)bytes);
}

static uint64_t find_bytes(const char *bytes, char wanted)
{
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(load(bytes), _mm_set1_epi8(wanted)));
}

/* With its newline. It is more than three vectors for any longer line. */
static size_t measure_line(const char *line)
{
    return 1 + (size_t)__builtin_ctzll(
                   find_bytes(line, '\n') | find_bytes(line + VECTOR, '\n') << VECTOR |
                   find_bytes(line + 2 * VECTOR, '\n') << 2 * VECTOR | UINT64_C(1) << 63);
}

/* 0 unless they are short, and each has one space after it. */
static size_t measure_positions(const char *line, size_t count)
{
    uint64_t ends = (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(load(line), _mm_set1_epi8('!')));
    uint64_t odd = (ends & ~find_bytes(line, ' ')) | (ends & ends << 1) | 1U << VECTOR;
    ends &= count > 1 ? ends - 1 : ends;
    ends &= count > 2 ? ends - 1 : ends;
    int length = __builtin_ctzll(ends | 1U << VECTOR);
    return length < __builtin_ctzll(odd) ? (size_t)length : 0;
}

static CountsText load_text(const char *counts, size_t length)
{
    __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i limit = _mm_set1_epi8((char)length);
    return (CountsText){
        _mm_and_si128(load(counts), _mm_cmplt_epi8(places, limit)),
        _mm_and_si128(load(counts + VECTOR),
                      _mm_cmplt_epi8(_mm_add_epi8(places, _mm_set1_epi8(VECTOR)), limit))};
}

/* The one place in `table` where the text may be. */
static KnownCounts *find_place(KnownCounts *table, CountsText text)
{
    __m128i sum = _mm_add_epi64(text.first, _mm_slli_epi64(text.second, 3));
    return &table[((uint64_t)sum[0] + 5 * (uint64_t)sum[1]) * UINT64_C(0x9e3779b97f4a7c15) >>
                  (64 - TABLE_BITS)];
}

static bool is_same_text(CountsText a, CountsText b)
{
    return _mm_movemask_epi8(_mm_and_si128(_mm_cmpeq_epi8(a.first, b.first),
                                           _mm_cmpeq_epi8(a.second, b.second))) == 0xffff;
}

/* False for counts that are large, or not plain. */
static bool read_counts(const char *cursor, size_t event_count, SmallCounts *result)
{
    SmallCounts counts = {0};
    for (size_t column = 0; *cursor == ' ' && *++cursor != '\n'; column++) {
        const char *start = cursor;
        uint32_t count = 0;
        for (; *cursor >= '0' && *cursor <= '9' && count < COUNT_LIMIT; cursor++)
            count = count * 10 + (uint32_t)(*cursor - '0');
        if (cursor == start || count >= COUNT_LIMIT || column == event_count)
            return false;
        counts.columns[column] = count;
    }
    if (*cursor == '\n')
        *result = counts;
    return *cursor == '\n';
}

/* NULL for a line that is not plain. */
static const SmallCounts *find_counts(const CallgrindReader *reader, const char *line,
                                      size_t length)
{
    size_t start = measure_positions(line, reader->position_count);
    if (G_UNLIKELY(start == 0 || length - start > sizeof(CountsText)))
        return NULL;
    CountsText text = load_text(line + start, length - start);
    KnownCounts *known = find_place(reader->known_counts, text);
    if (G_UNLIKELY(!is_same_text(known->text, text))) {
        if (!read_counts(line + start, reader->event_count, &known->counts))
            return NULL;
        known->text = text;
    }
    return &known->counts;
}

void cost_run_read(const CallgrindReader *reader, const char *cursor, CostRun *run)
{
    SmallCounts sum = {0};
    size_t line_count = 0;
    for (size_t length; line_count < LINE_LIMIT && cursor < reader->block_end;
         cursor += length, line_count++) {
        length = measure_line(cursor);
        if (!starts_position(*cursor)) {
            if (length > 3 * VECTOR ||
                (memcmp(cursor, "jcnd=", 5) != 0 && memcmp(cursor, "jump=", 5) != 0))
                break;
            continue;
        }
        const SmallCounts *counts = find_counts(reader, cursor, length);
        if (!counts)
            break;
#pragma GCC unroll 4
        for (size_t i = 0; i < G_N_ELEMENTS(sum.vectors); i++)
            sum.vectors[i] = _mm_add_epi32(sum.vectors[i], counts->vectors[i]);
    }
    run->end = cursor;
    run->line_count = line_count;
    memcpy(run->sums, sum.columns, sizeof run->sums);
}

#else

struct KnownCounts *known_counts_new(size_t event_count G_GNUC_UNUSED)
{
    return NULL;
}

void cost_run_read(const CallgrindReader *reader G_GNUC_UNUSED, const char *cursor, CostRun *run)
{
    *run = (CostRun){.end = cursor};
}

#endif
