/* Reads the stacks that benchcli writes as comments. docs/profiles.md gives their format. */
#pragma once

#include "parse/callgrind/reader.h"

/* `line` is what follows the '#'. */
bool callgrind_read_comment(CallgrindReader *reader, Slice line);

void callgrind_forget_stacks(CallgrindReader *reader);
