/* Reads the lines of a suite file: its sections, keys and comments. The table of keys is here. */
#pragma once

#include "base/input.h"
#include "model/settings.h"

typedef enum {
    VALUE_TEXT,
    VALUE_PATH,
    VALUE_FLAG,
    VALUE_PATTERN,
    VALUE_WORDS, /* split as a shell would, but run by none */
    VALUE_SHELL,
    VALUE_LIST,
} ValueKind;

typedef struct {
    SettingKey id;
    ValueKind kind;
    bool repeats;
    bool has_subject; /* "env NAME = VALUE" is the same as "env = NAME=VALUE" */
} SuiteKey;

/* NULL for a setting that no suite file can give. */
const SuiteKey *suite_key_of(const Setting *setting);

typedef struct {
    char *name;
    char *origin; /* "benchcli.ini:12" */
    Settings *settings;
} Section;

/* An array of Section, of which the first holds the defaults. */
GPtrArray *suite_sections_read(Input *input, GError **error);

/* The first of `marks` that a shell would not take as quoted, or NULL. */
const char *find_unquoted(const char *text, const char *marks);
