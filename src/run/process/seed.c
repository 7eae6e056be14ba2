#include "run/process/seed.h"

#include "base/number.h"

#include <inttypes.h>

static void make_key(Seed *seed, const char *benchmark)
{
    /* Outside git a name starts with the folder's, which is another on another machine. */
    const char *slash = memrchr(benchmark, '/', strcspn(benchmark, " "));
    GHmac *mixer = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)seed->name, strlen(seed->name));
    g_hmac_update(mixer, (const guchar *)(slash ? slash + 1 : benchmark), -1);
    g_hmac_get_digest(mixer, (guint8 *)seed->key, &(gsize){sizeof seed->key});
    g_hmac_unref(mixer);
}

bool seed_read(const Settings *settings, const char *benchmark, Seed *seed, GError **error)
{
    const Setting *setting = settings_find(settings, KEY_seed);
    int64_t number = 0;
    if (!setting) {
        *seed = (Seed){.kind = SEED_HASH_TABLES};
    } else if (g_ascii_strcasecmp(setting->value, "off") == 0) {
        *seed = (Seed){.kind = SEED_OFF, .name = "off"};
    } else if (number_parse(slice_of(setting->value), &number) && number >= 0) {
        *seed = (Seed){.kind = SEED_NUMBER};
        g_snprintf(seed->name, sizeof seed->name, "%" PRId64, number);
        make_key(seed, benchmark);
    } else {
        return setting_reject(setting, error, "is not a whole number from 0 up, or off");
    }
    return true;
}
