#include "render/html/hosts.h"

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
