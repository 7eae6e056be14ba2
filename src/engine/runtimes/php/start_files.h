/*
 * Tells benchcli by one hash which files PHP has read while it started: its own, its libraries, its
 * extensions and its settings. If they are those of an earlier run, PHP need not be asked for its
 * setup again.
 */
#pragma once

#include "engine/core/guest.h"

void php_start_files_note_program(const char *path);
void php_start_files_after_system_call(const SystemCall *call);

/* A hook for when the start is over. */
void php_start_files_send(GuestState *guest);
