/* The script languages that benchcli knows. */
#pragma once

typedef struct {
    const char *extensions;  /* each between spaces */
    const char *interpreter; /* for a script with no #! line */
    const char *programs;    /* a regular expression for its interpreters' names */
    const char *locate[2];   /* the option and code with which an interpreter prints its own path */
} Language;

extern const Language *const language_php, *const language_python, *const language_node,
                                                                       *const language_java;

/* Each gives NULL for an unknown language. */
const Language *language_of_script(const char *path);
const Language *language_of_interpreter(const char *path);
