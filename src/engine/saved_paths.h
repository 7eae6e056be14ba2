/* Tells benchcli of the files in which the program saves a fixed path. */
#pragma once

#include "engine/core.h"

void saved_paths_after_system_call(UInt number, const UWord *arguments, SysRes result);
