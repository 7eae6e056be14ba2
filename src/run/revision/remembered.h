/* The rows and profiles of a base, kept beside the checkout for the next `check`. */
#pragma once

#include "model/result.h"
#include "run/revision/project.h"

/* The folder for this commit with these targets, settings, tools and copied files. */
char *remembered_folder(const Project *project, const Commit *commit);

/* NULL unless the folder has whole rows. */
Results *remembered_read(const char *folder);

/* Makes the folder anew, and removes those that have been unused longest. */
bool remembered_start(const char *folder, GError **error);

bool remembered_write(const char *folder, const Results *rows, GError **error);
