/* What PHP says of its settings, the column `setup`, and the scan for a script that runs nothing.
 */
#include "fuzz.h"

#include "base/file.h"
#include "run/plan/definition_only_script.h"
#include "run/plan/php_setup.h"

static char *write_in(const char *folder, const char *name, Slice bytes)
{
    char *path = g_build_filename(folder, name, NULL);
    g_file_set_contents_full(path, bytes.start, (gssize)bytes.length, G_FILE_SET_CONTENTS_NONE,
                             0700, NULL);
    return path;
}

static void check_packing(Setup *setup)
{
    g_autofree char *packed = setup_pack(setup);
    g_autoptr(Setup) unpacked = setup_unpack(packed);
    g_autofree char *again = setup_pack(unpacked);
    if (strcmp(packed, again) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a.php", "a.py", "a.rb"};
    Slice bytes = {(const char *)data, size};
    g_autofree char *folder = scratch_folder_new(NULL);
    g_autofree char *script = write_in(folder, names[size % G_N_ELEMENTS(names)], bytes);
    script_only_defines(script);

    g_autofree char *php =
        write_in(folder, "php", slice_of("#!/bin/sh\necho benchcli-setup; exec /bin/cat a.*\n"));
    g_autoptr(GHashTable) table = php_setups_new();
    PhpSetup *answer = php_setup_find(table, &(Program){.words = (char *[]){php, NULL}},
                                      (char *[]){NULL}, folder, (CheckoutPaths){"/tree", folder});
    g_autoptr(Setup) setup = setup_unpack("");
    php_setup_describe(answer, setup);
    php_setup_shares_file_cache(answer);
    check_packing(setup);

    g_autofree char *cell = slice_copy(bytes);
    g_autoptr(Setup) of_cell = setup_unpack(cell);
    check_packing(of_cell);
    scratch_folder_remove(folder);
    return 0;
}
