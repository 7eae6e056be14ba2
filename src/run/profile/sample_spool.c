#include "run/profile/sample_spool.h"

#include "model/profile/events.h"

enum { BATCH_SIZE = 1024, LONGEST_NUMBER = 10, MORE = 0x80 };
enum { BATCH_ROOM = BATCH_SIZE * (sizeof(CostKey) + (size_t)(EVENT_LIMIT + 1) * LONGEST_NUMBER) };

/* A batch is its size, and then for each sample its key, and its costs in groups of seven bits. */
bool sample_spool_write(FILE *spool, const CostMap *samples)
{
    g_autofree uint8_t *batch = g_malloc(BATCH_ROOM);
    for (uint32_t row = 0; row < cost_map_count(samples);) {
        uint8_t *end = batch;
        for (uint32_t last = MIN(row + BATCH_SIZE, cost_map_count(samples)); row < last; row++) {
            end = mempcpy(end, &samples->keys[row], sizeof(CostKey));
            for (size_t i = 0; i < samples->width; i++) {
                uint64_t rest = (uint64_t)cost_map_row(samples, row)[i];
                for (; rest >= MORE; rest >>= 7)
                    *end++ = (uint8_t)(rest | MORE);
                *end++ = (uint8_t)rest;
            }
        }
        size_t size = (size_t)(end - batch);
        if (fwrite(&size, sizeof size, 1, spool) != 1 || fwrite(batch, size, 1, spool) != 1)
            return false;
    }
    return true;
}

/* Requests are much alike, so a sample mostly has the row after that of the one before. */
static const uint8_t *read_sample(const uint8_t *next, const StringId *phases, CostMap *samples,
                                  uint32_t *row)
{
    CostKey key;
    memcpy(&key, next, sizeof key);
    next += sizeof key;
    key.sample.phase = phases[key.sample.phase];
    if (++*row >= cost_map_count(samples) || memcmp(&samples->keys[*row], &key, sizeof key) != 0)
        *row = cost_map_insert(samples, key);
    uint64_t *costs = (uint64_t *)cost_map_row(samples, *row);
    for (size_t i = 0; i < samples->width; i++) {
        unsigned shift = 0;
        for (; *next >= MORE; shift += 7)
            costs[i] += (uint64_t)(*next++ - MORE) << shift;
        costs[i] += (uint64_t)*next++ << shift;
    }
    return next;
}

bool sample_spool_read(FILE *spool, const StringId *phases, CostMap *samples)
{
    g_autofree uint8_t *batch = g_malloc(BATCH_ROOM);
    if (fseek(spool, 0, SEEK_SET) != 0)
        return false;
    uint32_t row = 0;
    for (size_t size = 0; fread(&size, sizeof size, 1, spool) == 1;) {
        if (size > BATCH_ROOM || fread(batch, size, 1, spool) != 1)
            return false;
        for (const uint8_t *next = batch; next < batch + size;)
            next = read_sample(next, phases, samples, &row);
    }
    return !ferror(spool);
}
