#include "engine/translate/kept_translations.h"

#include "engine/core/hash.h"
#include "engine/core/options.h"
#include "engine/core/pages.h"

/* A run takes its translations from a few places in the file, and from each in order. */
enum { WINDOW_COUNT = 8, READ_SIZE = 1 << 15 };

typedef struct {
    size_t start, size;
    uint64_t last_use;
    uint8_t *bytes; /* room for TRANSLATION_SIZE_LIMIT */
} Window;

static struct {
    uint64_t key;
    int descriptor;
    uint64_t index_bits;
    TranslationsEntry *index; /* NULL if there is no file */
    Window windows[WINDOW_COUNT];
    uint64_t use_count;
    size_t next_offset; /* after the translation that was found last */
} kept;

static size_t read_at(void *bytes, size_t size, size_t offset)
{
    SysRes result = VG_(pread)(kept.descriptor, bytes, (Int)size, (OffT)offset);
    return sr_isError(result) ? 0 : sr_Res(result);
}

/* Only the user's own file may give code to run. */
static int open_private_file(void)
{
    char path[VKI_PATH_MAX + 32];
    VG_(snprintf)(path, sizeof path, "%s/%016lx", options.translations, kept.key);
    int descriptor = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    struct vg_stat status;
    if (descriptor < 0 ||
        (VG_(fstat)(descriptor, &status) == 0 && VKI_S_ISREG(status.mode) &&
         status.uid == (UInt)VG_(geteuid)() && !(status.mode & (VKI_S_IWGRP | VKI_S_IWOTH))))
        return descriptor;
    VG_(close)(descriptor);
    return -1;
}

void kept_open(uint64_t key)
{
    kept.key = key;
    TranslationsEntry *index = pages_allocate(sizeof *index << TRANSLATIONS_INDEX_BITS_LIMIT);
    uint8_t *bytes = pages_allocate(WINDOW_COUNT * TRANSLATION_SIZE_LIMIT);
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        kept.windows[i].bytes = bytes + i * TRANSLATION_SIZE_LIMIT;
    int descriptor = options.translations ? open_private_file() : -1;
    if (descriptor < 0)
        descriptor = VG_(fd_open)("/dev/null", VKI_O_RDONLY, 0);
    kept.descriptor = descriptor < 0 ? descriptor : VG_(safe_fd)(descriptor);

    TranslationsHeader header;
    if (read_at(&header, sizeof header, 0) != sizeof header || header.key != key ||
        header.index_bits > TRANSLATIONS_INDEX_BITS_LIMIT)
        return;
    size_t size = sizeof *index << header.index_bits;
    kept.index_bits = header.index_bits;
    kept.index = read_at(index, size, sizeof header) == size ? index : NULL;
}

/* NULL if the file ends before. */
static const void *view(size_t offset, size_t size)
{
    Window *oldest = kept.windows;
    for (Window *window = kept.windows; window < kept.windows + WINDOW_COUNT; window++) {
        if (offset >= window->start && offset + size <= window->start + window->size) {
            window->last_use = ++kept.use_count;
            return window->bytes + (offset - window->start);
        }
        if (window->last_use < oldest->last_use)
            oldest = window;
    }
    oldest->start = offset;
    oldest->size = read_at(oldest->bytes, MAX(size, READ_SIZE), offset);
    oldest->last_use = ++kept.use_count;
    return oldest->size >= size ? oldest->bytes : NULL;
}

uint64_t kept_checksum(const Translation *translation)
{
    return hash_bytes(kept.key, &translation->address,
                      translation->size - sizeof translation->checksum);
}

static const Translation *read_translation(size_t offset, Addr address)
{
    const Translation *translation = offset % 8 == 0 ? view(offset, sizeof *translation) : NULL;
    if (!translation || translation->address != address ||
        translation->size < sizeof *translation || translation->size > TRANSLATION_SIZE_LIMIT)
        return NULL;
    size_t size = translation->size;
    translation = view(offset, size);
    if (!translation || translation->size != size || translation->address != address ||
        translation->checksum != kept_checksum(translation))
        return NULL;
    kept.next_offset = offset + size;
    return translation;
}

/* The next one in the file is tried first, which mostly spares a cache miss in the index. */
const Translation *kept_next(Addr address, size_t *position)
{
    if (!kept.index)
        return NULL;
    const Translation *found = *position == 0 ? read_translation(kept.next_offset, address) : NULL;
    size_t count = (size_t)1 << kept.index_bits;
    size_t first = translations_index_of(address, kept.index_bits);
    for (*position = MAX(*position, 1); !found && *position <= count; ++*position) {
        TranslationsEntry entry = kept.index[(first + *position - 1) & (count - 1)];
        if (entry.offset == 0)
            break;
        if (entry.address == (uint32_t)address)
            found = read_translation(entry.offset, address);
    }
    return found;
}
