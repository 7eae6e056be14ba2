/* Lets --before, --after and --since name a batch as git names its commit: main, v1.2 or HEAD~3. */
#pragma once

#include "model/settings.h"

/* Replaces such a value of the key by its revision, unless the history has a label of that name. */
bool batch_name_resolve(Settings *settings, SettingKey key, const char *history, GError **error);
