/*
 * A file of kept translations, as the engine reads it, and as benchcli merges more into it. The
 * engine's reader is compiled in here, with libc in place of valgrind's core.
 */
#include "engine/translate/kept_translations.c" /* NOLINT(bugprone-suspicious-include) */

#undef MIN
#undef MAX

#include "base/file.h"
#include "run/tool/engine/translations.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEY = 1 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

Options options;
static char *path;
static FILE *file;

void *pages_allocate(size_t size)
{
    static void *index, *windows;
    void **pages = size == (size_t)WINDOW_COUNT * TRANSLATION_SIZE_LIMIT ? &windows : &index;
    return *pages = *pages ? *pages : g_malloc(size);
}

SysRes VG_(pread)(Int descriptor, void *bytes, Int count, OffT offset)
{
    ssize_t size = pread(descriptor, bytes, (size_t)count, offset);
    return (SysRes){._isError = size < 0, ._val = (UWord)size};
}

Int VG_(fd_open)(const HChar *name UNUSED, Int flags UNUSED, Int mode UNUSED)
{
    file = fopen(path, "re");
    return fileno(file);
}

Int VG_(safe_fd)(Int descriptor)
{
    return descriptor;
}

/* With no folder in its options, the reader does not come to these. */
UInt VG_(snprintf)(HChar *text UNUSED, Int size UNUSED, const HChar *format UNUSED, ...)
{
    abort();
}
Int VG_(fstat)(Int descriptor UNUSED, struct vg_stat *status UNUSED)
{
    abort();
}
Int VG_(geteuid)(void)
{
    abort();
}
void VG_(close)(Int descriptor UNUSED)
{
    abort();
}

static size_t count_versions(Addr address)
{
    size_t count = 0;
    size_t position = 0;
    for (const Translation *found; (found = kept_next(address, &position)); count++)
        if (found->address != address || found->checksum != kept_checksum(found))
            abort();
    return count;
}

static void open_file(void)
{
    if (file)
        fclose(file);
    memset(&kept, 0, sizeof kept);
    kept_open(KEY);
}

/* Gives right checksums to the translations that `words` starts with, and returns their addresses.
 */
static GArray *mend_checksums(uint64_t *words, size_t size)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t next = 0; next + sizeof(Translation) <= size;) {
        Translation *translation = (Translation *)&words[next / sizeof *words];
        if (translation->size < sizeof *translation || translation->size > size - next ||
            translation->size % sizeof *words != 0)
            break;
        translation->checksum = kept_checksum(translation);
        g_array_append_val(addresses, translation->address);
        next += translation->size;
    }
    return addresses;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *folder = scratch_folder_new(NULL);
    g_autofree char *own_path = path = g_strdup_printf("%s/%016x", folder, KEY);
    g_file_set_contents_full(own_path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                             0600, NULL);
    g_autofree uint64_t *words = memcpy(g_malloc(size + 1), data, size);
    open_file();
    for (size_t i = 0; i < size / sizeof *words; i++)
        count_versions(words[i]);

    /* Whatever the old file holds, the engine must find what has just been added. */
    g_autoptr(GArray) addresses = mend_checksums(words, size);
    NewTranslations *added = new_translations_new(folder);
    new_translations_add(added, KEY, (Slice){(const char *)words, size});
    new_translations_save(added);
    new_translations_free(added);
    open_file();
    for (size_t i = 0; i < addresses->len; i++)
        if (count_versions(g_array_index(addresses, uint64_t, i)) == 0)
            abort();
    scratch_folder_remove(folder);
    return 0;
}
