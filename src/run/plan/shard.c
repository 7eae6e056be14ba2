#include "run/plan/shard.h"

#include "base/number.h"

bool shard_read(const Settings *settings, Shard *shard, GError **error)
{
    const Setting *setting = settings_find(settings, KEY_shard);
    Slice text = slice_of(setting ? setting->value : "1/1");
    if (!number_parse(slice_take_until(&text, '/'), &shard->number) ||
        !number_parse(text, &shard->count) || shard->number < 1 || shard->number > shard->count)
        return setting_reject(setting, error, "is not I/N with I from 1 to N, such as 2/4");
    return true;
}

bool shard_holds(Shard shard, const char *benchmark)
{
    enum { DIGITS = 12 };
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, benchmark, -1);
    digest[DIGITS] = '\0';
    return g_ascii_strtoll(digest, NULL, 16) % shard.count == shard.number - 1;
}
