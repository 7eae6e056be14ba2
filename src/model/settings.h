/*
 * Keys and values as the user gave them, on the command line or in a suite file. Each remembers
 * where it came from, so that a bad value is reported there. The last value of a key wins.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    KEY_NONE,
#define KEY(id, name) KEY_##id,
#include "model/setting_keys.def"
#undef KEY
} SettingKey;

/* As users type it, without "--". */
const char *setting_name(SettingKey key);

typedef struct {
    SettingKey key;
    char *value;
    char *origin; /* "--runs" or "benchcli.ini:12: runs" */
} Setting;

typedef GPtrArray Settings; /* of Setting */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, g_ptr_array_unref)

Settings *settings_new(void);
void settings_add(Settings *settings, SettingKey key, const char *value, const char *origin);
void settings_add_all(Settings *settings, const Settings *more);

const Setting *settings_find(const Settings *settings, SettingKey key);

/* Steps through every value of `key`. `*position` starts at 0. */
const Setting *settings_next(const Settings *settings, SettingKey key, size_t *position);

const char *settings_text(const Settings *settings, SettingKey key, const char *fallback);

/* A flag's value is "yes" or "no". */
bool settings_flag(const Settings *settings, SettingKey key);

/* Leaves `*value` as it is when the key was not given. */
bool settings_number(const Settings *settings, SettingKey key, int64_t low, int64_t high,
                     int64_t *value, GError **error);

/* True if it was given on the command line. */
bool setting_is_option(const Setting *setting);

/* Fails with `ORIGIN: "VALUE" PROBLEM`. */
bool setting_reject(const Setting *setting, GError **error, const char *problem, ...)
    G_GNUC_PRINTF(3, 4);

/* Puts the origin before an error that is already set. Returns false. */
bool setting_blame(const Setting *setting, GError **error);

/* Every value of `key`, in order. */
char **settings_list(const Settings *settings, SettingKey key);

/* Finds the value among `choices`, which end in NULL. Leaves `*index` if the key was not given. */
bool settings_choice(const Settings *settings, SettingKey key, const char *const *choices,
                     size_t *index, GError **error);

/* The value, split as a shell would. Leaves `*words` if the key was not given. */
bool settings_words(const Settings *settings, SettingKey key, char ***words, GError **error);
