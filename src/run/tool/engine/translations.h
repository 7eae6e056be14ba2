/*
 * The engine's translations, kept between runs in a private folder, with a file for each program.
 * They only save time, so no failure here is an error. The engine checks each one that it uses.
 */
#pragma once

#include "base/slice.h"

#include <stdint.h>

/* Files that were used longest ago are removed first. */
void translations_note_use(const char *folder, uint64_t key);

/* What the engine has sent during one run. */
typedef struct NewTranslations NewTranslations;

NewTranslations *new_translations_new(const char *folder);
void new_translations_free(NewTranslations *added);

/* Takes the whole Translations that `stream` starts with, and returns their size. */
size_t new_translations_add(NewTranslations *added, uint64_t key, Slice stream);

/* Merges them into their files, each of which is replaced in one step. */
void new_translations_save(NewTranslations *added);
