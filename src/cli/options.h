/* Parses GNU-style options, as a command's tables describe them. */
#pragma once

#include "cli/command.h"

/* Every option of the command, in the order of its help. The array borrows them. */
GPtrArray *options_list(const Command *command);

/* `words` starts with the command's name. Fills `arguments` even if it fails. */
bool options_parse(const Command *command, int count, char **words, Arguments *arguments,
                   GError **error);

void arguments_clear(Arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)
