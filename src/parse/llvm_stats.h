/* LLVM's statistics. Each reader gives one row of counters, in which those of one name add up. */
#pragma once

#include "model/rows/result.h"

/* From -stats. A counter is named "GROUP - DESCRIPTION". */
bool llvm_text_recognises(Slice start);
RowReader llvm_text_read;

/* From -stats-json or clang -save-stats, or any flat object of numbers. Fractions are timers. */
bool llvm_json_recognises(Slice start);
RowReader llvm_json_read;
