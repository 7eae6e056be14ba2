#include "support.h"

#include "run/plan/shard.h"

static bool read_shard(const char *text, Shard *shard)
{
    g_autoptr(Settings) settings = settings_new();
    settings_add(settings, KEY_shard, text, "--shard");
    return shard_read(settings, shard, NULL);
}

Test(shard, each_name_is_in_exactly_one)
{
    Shard shards[3];
    cr_assert(read_shard("1/3", &shards[0]) && read_shard("2/3", &shards[1]) &&
              read_shard("3/3", &shards[2]));
    int in_first = 0;
    for (int i = 0; i < 300; i++) {
        g_autofree char *name = g_strdup_printf("bench%d.php", i);
        cr_assert_eq(shard_holds(shards[0], name) + shard_holds(shards[1], name) +
                         shard_holds(shards[2], name),
                     1);
        in_first += shard_holds(shards[0], name);
    }
    cr_assert(in_first > 70 && in_first < 130);
}

Test(shard, other_forms_are_refused)
{
    for (const char *const *text = NAMES("0/3", "4/3", "1", "1/", "a/b", "1/0"); *text; text++)
        cr_assert_not(read_shard(*text, &(Shard){0}), "%s", *text);
}
