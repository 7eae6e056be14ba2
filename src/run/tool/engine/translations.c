#include "run/tool/engine/translations.h"

#include "base/file.h"
#include "base/heap.h"
#include "base/number.h"
#include "engine/protocol.h"
#include "run/process/private_folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file may grow to FILE_ALLOWANCE, or twice what its program needs, but never past FILE_LIMIT. */
enum { FILE_ALLOWANCE = 48 << 20, FILE_LIMIT = 256 << 20, FOLDER_LIMIT = 1 << 30 };

/* Other code at the same address: another build, or another library loaded there. */
enum { VERSION_LIMIT = 4 };

/* An interpreter's first run sends less, and the room costs nothing until it is used. */
enum { USUAL_ADDITION = 32 << 20 };

enum { ENTRY_LIMIT = 1 << (TRANSLATIONS_INDEX_BITS_LIMIT - 1) };

typedef struct {
    uint64_t key;
    GByteArray *bytes;     /* Translations, one after the other */
    GHashTable *checksums; /* of those, since forked children all send much the same */
} Addition;

struct NewTranslations {
    const char *folder;
    GHashTable *additions; /* from key to Addition */
};

static char *path_of(const char *folder, uint64_t key)
{
    return g_strdup_printf("%s/%016" PRIx64, folder, key);
}

void translations_note_use(const char *folder, uint64_t key)
{
    g_autofree char *path = path_of(folder, key);
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

static void addition_free(void *addition)
{
    g_byte_array_unref(((Addition *)addition)->bytes);
    g_hash_table_unref(((Addition *)addition)->checksums);
    g_free(addition);
}

NewTranslations *new_translations_new(const char *folder)
{
    NewTranslations *added = g_new(NewTranslations, 1);
    *added = (NewTranslations){
        folder, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, addition_free)};
    return added;
}

void new_translations_free(NewTranslations *added)
{
    if (!added)
        return;
    g_hash_table_unref(added->additions);
    g_free(added);
}

static bool has_valid_size(const Translation *translation)
{
    return translation->size >= sizeof *translation &&
           translation->size <= TRANSLATION_SIZE_LIMIT && translation->size % sizeof(uint64_t) == 0;
}

/* Takes the whole Translation that `bytes` starts with, or returns NULL. They must be aligned. */
static const Translation *take_translation(Slice *bytes)
{
    const Translation *translation = (const Translation *)(const void *)bytes->start;
    if (bytes->length < sizeof *translation || !has_valid_size(translation) ||
        translation->size > bytes->length)
        return NULL;
    *bytes = slice_skip(*bytes, translation->size);
    return translation;
}

static Addition *find_addition(NewTranslations *added, uint64_t key)
{
    Addition *addition = g_hash_table_lookup(added->additions, &key);
    if (!addition) {
        addition = g_new(Addition, 1);
        *addition =
            (Addition){key, g_byte_array_sized_new(USUAL_ADDITION), g_hash_table_new(NULL, NULL)};
        heap_expect_filling(addition->bytes->data, USUAL_ADDITION);
        g_hash_table_insert(added->additions, &addition->key, addition);
    }
    return addition;
}

size_t new_translations_add(NewTranslations *added, uint64_t key, Slice stream)
{
    Slice rest = stream;
    for (const Translation *translation; (translation = take_translation(&rest));) {
        Addition *addition = find_addition(added, key);
        if (addition->bytes->len + translation->size <= FILE_LIMIT &&
            g_hash_table_add(addition->checksums, GSIZE_TO_POINTER(translation->checksum)))
            g_byte_array_append(addition->bytes, (const guint8 *)translation,
                                (guint)translation->size);
    }
    /* More than any translation can only be garbage. */
    return rest.length > TRANSLATION_SIZE_LIMIT ? stream.length : stream.length - rest.length;
}

/* The translations of a new file, the newest first. */
typedef struct {
    TranslationsHeader header;
    GPtrArray *translations;
    uint32_t *places; /* by place in the index: a translation's number plus 1, or 0 */
    size_t size;
} Merge;

static size_t index_size(const TranslationsHeader *header)
{
    return sizeof(TranslationsEntry) << header->index_bits;
}

/*
 * Leaves out a translation that is there already, or that has too many newer ones at its address.
 */
static void merge_one(Merge *merge, const Translation *translation)
{
    size_t mask = ((size_t)1 << merge->header.index_bits) - 1;
    size_t place = translations_index_of(translation->address, merge->header.index_bits);
    for (size_t versions = 0; merge->places[place] != 0; place = (place + 1) & mask) {
        const Translation *other = merge->translations->pdata[merge->places[place] - 1];
        versions += other->address == translation->address;
        if (other->checksum == translation->checksum || versions == VERSION_LIMIT)
            return;
    }
    g_ptr_array_add(merge->translations, (void *)translation);
    merge->places[place] = merge->translations->len;
    merge->size += translation->size;
}

static void merge_all(Merge *merge, Slice bytes, size_t size_limit)
{
    for (const Translation *translation; (translation = take_translation(&bytes));)
        if (merge->size + translation->size <= size_limit && merge->translations->len < ENTRY_LIMIT)
            merge_one(merge, translation);
}

static size_t count_translations(Slice bytes)
{
    size_t count = 0;
    while (take_translation(&bytes))
        count++;
    return count;
}

/* The old file's translations, or none. `*file` holds them. */
static Slice read_old(const char *path, TranslationsHeader *header, GMappedFile **file)
{
    g_auto(Descriptor) descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    TranslationsHeader old;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 || !file_is_private(&status) ||
        read(descriptor, &old, sizeof old) != sizeof old || old.key != header->key ||
        old.index_bits > TRANSLATIONS_INDEX_BITS_LIMIT)
        return slice_of("");
    *file = g_mapped_file_new_from_fd(descriptor, FALSE, NULL);
    if (!*file || g_mapped_file_get_length(*file) < sizeof old + index_size(&old))
        return slice_of("");
    header->largest_addition = MIN(old.largest_addition, FILE_LIMIT);
    return slice_skip((Slice){g_mapped_file_get_contents(*file), g_mapped_file_get_length(*file)},
                      sizeof old + index_size(&old));
}

static TranslationsEntry *make_index(const Merge *merge)
{
    g_autofree uint32_t *offsets = g_new(uint32_t, merge->translations->len);
    size_t offset = sizeof merge->header + index_size(&merge->header);
    for (size_t i = 0; i < merge->translations->len; i++) {
        offsets[i] = (uint32_t)offset;
        offset += ((const Translation *)merge->translations->pdata[i])->size;
    }
    TranslationsEntry *index = g_malloc0(index_size(&merge->header));
    for (size_t place = 0; place < (size_t)1 << merge->header.index_bits; place++) {
        uint32_t number = merge->places[place];
        if (number-- != 0)
            index[place] = (TranslationsEntry){
                (uint32_t)((const Translation *)merge->translations->pdata[number])->address,
                offsets[number]};
    }
    return index;
}

/* Translations that stand side by side in memory go out in one write. */
static bool write_merge(Descriptor file, const Merge *merge)
{
    g_autofree TranslationsEntry *index = make_index(merge);
    if (!descriptor_write_all(file, (Slice){(const char *)&merge->header, sizeof merge->header}))
        return false;
    Slice piece = {(const char *)index, index_size(&merge->header)};
    for (size_t i = 0; i < merge->translations->len; i++) {
        const Translation *translation = merge->translations->pdata[i];
        if ((const char *)translation != piece.start + piece.length) {
            if (!descriptor_write_all(file, piece))
                return false;
            piece = (Slice){(const char *)translation, 0};
        }
        piece.length += translation->size;
    }
    return descriptor_write_all(file, piece);
}

/* It is not synced: the checksums notice what a power cut leaves. */
static void replace_file(const char *path, const Merge *merge)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    g_auto(Descriptor) file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (file >= 0 && !(write_merge(file, merge) && rename(draft, path) == 0))
        unlink(draft);
}

static void save_addition(const char *folder, const Addition *addition)
{
    g_autofree char *path = path_of(folder, addition->key);
    g_autoptr(GMappedFile) old_file = NULL;
    g_autoptr(GPtrArray) translations = g_ptr_array_new();
    Merge merge = {.header.key = addition->key, .translations = translations};
    Slice new = {(const char *)addition->bytes->data, addition->bytes->len};
    Slice old = read_old(path, &merge.header, &old_file);
    size_t count = g_hash_table_size(addition->checksums) + count_translations(old);
    merge.header.index_bits = MIN(g_bit_storage(count + count / 2), TRANSLATIONS_INDEX_BITS_LIMIT);
    g_autofree uint32_t *places = g_new0(uint32_t, (size_t)1 << merge.header.index_bits);
    merge.places = places;
    merge_all(&merge, new, FILE_LIMIT);
    merge.header.largest_addition = MAX(merge.header.largest_addition, merge.size);
    merge_all(&merge, old, CLAMP(2 * merge.header.largest_addition, FILE_ALLOWANCE, FILE_LIMIT));
    replace_file(path, &merge);
}

typedef struct {
    char *path;
    int64_t size, last_use;
} KeptFile;

static int compare_newest_first(const void *left, const void *right)
{
    return number_compare(&((const KeptFile *)right)->last_use,
                          &((const KeptFile *)left)->last_use);
}

static void trim_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(KeptFile));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct stat status = {0};
        char *path = g_build_filename(folder, name, NULL);
        lstat(path, &status);
        g_array_append_vals(files, &(KeptFile){path, status.st_size, status.st_mtime}, 1);
    }
    g_array_sort(files, compare_newest_first);
    int64_t total = 0;
    for (size_t i = 0; i < files->len; i++) {
        KeptFile *file = &g_array_index(files, KeptFile, i);
        total += MIN(file->size, FOLDER_LIMIT);
        if (total >= FOLDER_LIMIT)
            unlink(file->path);
        g_free(file->path);
    }
}

/*
 * Runs under -j take turns, so that none drops what another adds. Two benchclis at once may drop
 * some, which only costs time.
 */
void new_translations_save(NewTranslations *added)
{
    static GMutex lock;
    if (g_hash_table_size(added->additions) == 0)
        return;
    g_mutex_lock(&lock);
    GHashTableIter additions;
    g_hash_table_iter_init(&additions, added->additions);
    for (void *addition; g_hash_table_iter_next(&additions, NULL, &addition);)
        save_addition(added->folder, addition);
    g_hash_table_remove_all(added->additions);
    trim_folder(added->folder);
    g_mutex_unlock(&lock);
}
