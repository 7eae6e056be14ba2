#include "run/process/helper_command.h"

char *helper_command_output(const char *const *words, char **environment, const char *folder,
                            char **complaint)
{
    g_autofree char *output = NULL;
    int status = 0;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | (complaint ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
    if (!g_spawn_sync(folder, (char **)words, environment, flags, NULL, NULL, &output, complaint,
                      &status, NULL) ||
        status != 0)
        return NULL;
    return g_strstrip(g_steal_pointer(&output));
}
