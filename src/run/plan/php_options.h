/* What --requests and --jit change in a benchmark's command line, environment and input. */
#pragma once

#include "model/settings.h"
#include "run/plan/program.h"

/* Sets `*count` to 0 if no requests are wanted. */
bool php_options_count_requests(const Settings *settings, int64_t *count, GError **error);

/* Changes the program's interpreter and its options. A default for a suite passes other languages
 * by. */
bool php_options_apply(Program *program, const Settings *settings, GError **error);

bool php_is_cgi(const char *interpreter);

/* Adds the variables by which a web server would describe the request. */
bool php_options_describe_request(const Program *program, const Settings *settings,
                                  size_t body_size, char ***environment, GError **error);

/* Unless the user's variables or words ask for it. It is on by default on some machines. */
void php_options_turn_off_xdebug(const Program *program, char ***environment);
