/* Each prints one file, made from the commands' tables. */
#pragma once

void print_manual_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);
