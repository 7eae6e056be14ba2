#include "engine/runtimes/php/start_files.h"

#include "engine/core/channel.h"
#include "engine/core/hash.h"
#include "engine/system/path_arguments.h"

/* On some file systems, another change within this time may leave a file's times as they are. */
enum { COARSEST_SECONDS = 2 };

static bool is_starting;
static uint64_t hash, last_change;

/*
 * A folder's times show that a file was in it for a while, which PHP's answer may have come from.
 * The files in /proc are empty, and have the times of the process.
 */
static void note_file(const struct vg_stat *file)
{
    if (!VKI_S_ISDIR(file->mode) && (!VKI_S_ISREG(file->mode) || file->size == 0))
        return;
    const uint64_t facts[] = {file->dev,        file->ino,   (uint64_t)file->size, file->mtime,
                              file->mtime_nsec, file->ctime, file->ctime_nsec};
    hash = hash_bytes(hash, facts, sizeof facts);
    last_change = MAX(last_change, file->ctime);
}

void php_start_files_note_program(const char *path)
{
    struct vg_stat file;
    is_starting = path && !sr_isError(VG_(stat)(path, &file));
    if (is_starting)
        note_file(&file);
}

void php_start_files_after_system_call(const SystemCall *call)
{
    struct vg_stat file;
    if (is_starting && path_arguments_opened(call) &&
        VG_(fstat)((Int)sr_Res(call->result), &file) == 0)
        note_file(&file);
}

void php_start_files_send(GuestState *guest UNUSED)
{
    struct vki_timespec now = {0};
    SYSTEM_CALL(__NR_clock_gettime, VKI_CLOCK_REALTIME, (Addr)&now);
    if (is_starting && last_change + COARSEST_SECONDS < (uint64_t)now.tv_sec)
        channel_send(ENGINE_PHP_START_FILES, &hash, sizeof hash, NULL);
    is_starting = false;
}
