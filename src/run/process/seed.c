#include "run/process/seed.h"

#include "base/number.h"
#include "model/setup.h"
#include "run/process/private_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
    uint8_t bytes[32];
} Secret;

bool seed_read(const Settings *settings, Seed *seed, GError **error)
{
    const Setting *setting = settings_find(settings, KEY_seed);
    int64_t number = 0;
    if (!setting) {
        *seed = (Seed){.kind = SEED_PRIVATE};
    } else if (g_ascii_strcasecmp(setting->value, "off") == 0) {
        *seed = (Seed){.kind = SEED_OFF, .name = "off"};
    } else if (number_parse(slice_of(setting->value), &number) && number >= 0) {
        *seed = (Seed){.kind = SEED_NUMBER};
        g_snprintf(seed->name, sizeof seed->name, "%" PRId64, number);
    } else {
        return setting_reject(setting, error, "is not a whole number from 0 up, or off");
    }
    return true;
}

/* Reads the secret, or saves `*secret` if there is none yet that only the user could have seen. */
static bool keep_secret_in(const char *base, Secret *secret)
{
    g_autofree char *folder = private_folder_prepare_anywhere(base, "");
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "secret", NULL);
    g_auto(Descriptor) file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct stat status;
    if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &status) != 0 ||
        status.st_uid != geteuid())
        return false;
    if (status.st_size == sizeof *secret && !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return read(file, secret, sizeof *secret) == sizeof *secret;
    return fchmod(file, 0600) == 0 && ftruncate(file, 0) == 0 &&
           descriptor_write_all(file, (Slice){(const char *)secret, sizeof *secret});
}

/* One that cannot be kept serves for this invocation, and the rows show that it differs. */
static void *load_secret(void *unused G_GNUC_UNUSED)
{
    static Secret secret;
    if (getentropy(&secret, sizeof secret) != 0)
        g_error("the system gives no random bytes: %s", g_strerror(errno));
    if (!keep_secret_in(g_get_user_state_dir(), &secret))
        keep_secret_in(g_get_user_cache_dir(), &secret);
    return &secret;
}

void seed_make_key(Seed *seed, const char *benchmark)
{
    static GOnce once = G_ONCE_INIT;
    Slice source = slice_of(seed->name);
    if (seed->kind == SEED_PRIVATE) {
        source = (Slice){g_once(&once, load_secret, NULL), sizeof(Secret)};
        g_autofree char *hash = g_compute_checksum_for_data(
            G_CHECKSUM_SHA256, (const guchar *)source.start, source.length);
        g_snprintf(seed->name, sizeof seed->name, PRIVATE_SEED "%.6s", hash);
    }
    /* Outside git a name starts with the folder's, which is another on another machine. */
    const char *slash = memrchr(benchmark, '/', strcspn(benchmark, " "));
    GHmac *mixer = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)source.start, source.length);
    g_hmac_update(mixer, (const guchar *)(slash ? slash + 1 : benchmark), -1);
    g_hmac_get_digest(mixer, seed->key, &(gsize){sizeof seed->key});
    g_hmac_unref(mixer);
    seed->made_us = g_get_real_time();
}

/* An abstract socket's name is a lock that needs no file, and ends with its process. */
Descriptor seed_take_turn(const Seed *seed, const Interrupt *interrupt)
{
    enum { PAUSE_US = 10000 };
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, seed->key, sizeof seed->key);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "benchcli-%s", hash);
    Descriptor turn = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (turn >= 0 && bind(turn, (const struct sockaddr *)&address, sizeof address) != 0) {
        if (errno != EADDRINUSE || interrupt->is_requested)
            descriptor_close(&turn);
        else
            g_usleep(PAUSE_US);
    }
    return turn;
}
