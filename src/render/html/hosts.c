#include "render/html/hosts.h"

/* A host that has been away for more batches is taken to be gone. */
enum { LATEST_BATCHES = 11 };

static guint hash_host(const void *setup)
{
    return g_str_hash(((const Result *)setup)->host) ^ g_str_hash(((const Result *)setup)->label);
}

static gboolean is_same_host(const void *left, const void *right)
{
    const Result *a = left;
    const Result *b = right;
    return strcmp(a->host, b->host) == 0 && strcmp(a->label, b->label) == 0;
}

GHashTable *hosts_new(void)
{
    return g_hash_table_new(hash_host, is_same_host);
}

char *host_name(const BatchPoint *point)
{
    return g_strstrip(g_strjoin(" ", point->setup->host, point->setup->label, NULL));
}

/* True if its host has come back after another. */
static bool takes_turns(const Track *track, size_t point)
{
    bool has_left = false;
    for (size_t i = point; i-- > 0;) {
        bool is_same = is_same_host(track_point(track, i)->setup, track_point(track, point)->setup);
        if (is_same && has_left)
            return true;
        has_left |= !is_same;
    }
    return false;
}

GPtrArray *track_list_latest_failures(const Track *track)
{
    GPtrArray *failures = g_ptr_array_new();
    g_autoptr(GHashTable) seen = hosts_new();
    for (size_t back = 0; back < MIN(track->points->len, LATEST_BATCHES); back++) {
        size_t index = track->points->len - 1 - back;
        const BatchPoint *point = track_point(track, index);
        if (g_hash_table_add(seen, (void *)point->setup) && point->status != STATUS_OK &&
            (back == 0 || takes_turns(track, index)))
            g_ptr_array_add(failures, (void *)point);
    }
    return failures;
}
