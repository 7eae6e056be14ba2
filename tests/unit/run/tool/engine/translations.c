#include "support.h"

#include "base/file.h"
#include "engine/protocol.h"
#include "run/tool/engine/translations.h"

static char *folder;

static void set_up(void)
{
    folder = scratch_folder_new(NULL);
}

static void tear_down(void)
{
    scratch_folder_remove(folder);
    g_free(folder);
}

TestSuite(translations, .init = set_up, .fini = tear_down);

/* One run's worth: `count` translations of this size, at addresses from `first`. */
static void save(uint64_t version, uint64_t first, size_t count, size_t size)
{
    NewTranslations *added = new_translations_new(folder);
    g_autofree Translation *translation = g_malloc0(size);
    for (uint64_t address = first; address < first + count; address++) {
        *translation = (Translation){version << 32 | address, address, size};
        cr_assert_eq(new_translations_add(added, 1, (Slice){(char *)translation, size - 1}), 0);
        cr_assert_eq(new_translations_add(added, 1, (Slice){(char *)translation, size}), size);
    }
    new_translations_save(added);
    new_translations_free(added);
}

static GMappedFile *open_saved(void)
{
    g_autofree char *path = g_build_filename(folder, "0000000000000001", NULL);
    GMappedFile *file = g_mapped_file_new(path, FALSE, NULL);
    cr_assert_not_null(file);
    return file;
}

/* As the engine finds them, in order. */
static void assert_versions(uint64_t address, const char *expected)
{
    g_autoptr(GMappedFile) file = open_saved();
    const char *bytes = g_mapped_file_get_contents(file);
    const TranslationsHeader *header = (const TranslationsHeader *)bytes;
    const TranslationsEntry *index = (const TranslationsEntry *)(header + 1);
    g_autoptr(GString) found = g_string_new("");
    for (size_t place = translations_index_of(address, header->index_bits);
         index[place].offset != 0; place = (place + 1) % ((size_t)1 << header->index_bits))
        if (index[place].address == address)
            g_string_append_printf(
                found, "%d",
                (int)(((const Translation *)(bytes + index[place].offset))->checksum >> 32));
    cr_assert_str_eq(found->str, expected);
}

Test(translations, an_address_keeps_its_four_newest_versions_once_each)
{
    save(1, 100, 50, 64);
    for (uint64_t version = 2; version <= 6; version++)
        save(version, 100, 10, 128);
    save(5, 100, 10, 128);
    assert_versions(109, "5643");
    assert_versions(110, "1");
    assert_versions(150, "");
}

Test(translations, the_oldest_go_when_a_file_outgrows_its_allowance)
{
    for (uint64_t run = 1; run <= 3; run++)
        save(run, 1000 * run, 160, TRANSLATION_SIZE_LIMIT);
    g_autoptr(GMappedFile) file = open_saved();
    cr_assert_lt(g_mapped_file_get_length(file), 49 << 20);
    assert_versions(1159, "");
    assert_versions(2159, "2");
    assert_versions(3159, "3");
}
