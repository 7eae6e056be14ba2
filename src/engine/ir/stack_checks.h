/* Compiles the tests by which a runtime follows its interpreter. */
#pragma once

#include "engine/translate/backend.h"

void stack_checks_add(IRSB *out, const Exit *exit);
