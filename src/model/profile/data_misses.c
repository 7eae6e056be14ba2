#include "model/profile/data_misses.h"

#include "model/profile/stacks.h"

_Static_assert(sizeof(DataMember) == sizeof(char *), "a record must be an array of members");
_Static_assert(sizeof(DataUse) <= sizeof(DataReuse), "the second is the largest");

const DataLayout data_layouts[DATA_TABLE_COUNT] = {
    [DATA_TYPES] = {"#type=", "N", sizeof(DataType)},
    [DATA_FIELDS] = {"#field=", "YN", sizeof(DataField)},
    [DATA_OBJECTS] = {"#data=", "NN-YN", sizeof(DataObject)},
    [DATA_USES] = {"#misses=", "ONNN-N-N", sizeof(DataUse)},
    [DATA_REUSES] = {"#reuse=", "ON", sizeof(DataReuse)},
};

DataMisses *data_misses_new(void)
{
    DataMisses *data = g_new(DataMisses, 1);
    for (DataTable table = 0; table < DATA_TABLE_COUNT; table++)
        data->tables[table] = g_array_new(FALSE, TRUE, (guint)data_layouts[table].size);
    return data;
}

void data_misses_free(DataMisses *data)
{
    for (DataTable table = 0; data && table < DATA_TABLE_COUNT; table++)
        g_array_unref(data->tables[table]);
    g_free(data);
}

void data_misses_keep_phase(DataMisses *data, const char *phase)
{
    GArray *uses = data->tables[DATA_USES];
    GArray *reuses = data->tables[DATA_REUSES];
    for (guint i = uses->len; i-- > 0;)
        if (!phase_is_within(g_array_index(uses, DataUse, i).phase, phase))
            g_array_remove_index_fast(uses, i);
    for (guint i = reuses->len; i-- > 0;)
        if (!phase_is_within(g_array_index(reuses, DataReuse, i).phase, phase))
            g_array_remove_index_fast(reuses, i);
}

static void rename_file(const char **file, GHashTable *renamed)
{
    const char *name = g_hash_table_lookup(renamed, *file);
    *file = name ? name : *file;
}

void data_misses_rename_files(DataMisses *data, GHashTable *renamed)
{
    for (size_t i = 0; i < data->tables[DATA_OBJECTS]->len; i++)
        rename_file(&g_array_index(data->tables[DATA_OBJECTS], DataObject, i).file, renamed);
    for (size_t i = 0; i < data->tables[DATA_USES]->len; i++)
        rename_file(&g_array_index(data->tables[DATA_USES], DataUse, i).file, renamed);
}
