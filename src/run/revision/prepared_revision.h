/* The user's targets, made ready to run at one revision. */
#pragma once

#include "run/revision/build.h"
#include "run/revision/project.h"

typedef struct {
    GPtrArray *targets;
    GPtrArray *removed;  /* of Target: those that the revision has, and the work tree does not */
    GPtrArray *failures; /* lines on why some targets could not be made ready */
} PreparedRevision;

/* Checks out, builds and enters the revision. False after an error or an interrupt. */
bool revision_prepare(const Project *project, Revision revision, const BuildWatch *watch,
                      PreparedRevision *prepared, GError **error);
void prepared_revision_clear(PreparedRevision *prepared);
