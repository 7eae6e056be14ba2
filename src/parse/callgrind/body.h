/* The body of a profile: names, calls and costs. */
#pragma once

#include "parse/callgrind/reader.h"

/* Reads whole lines, and hands those that are not part of the body to callgrind_read_header. */
bool callgrind_read_block(CallgrindReader *reader, Slice block);
