/* Checks out and builds one revision, and refuses it if it would not run its own code. */
#pragma once

#include "run/revision/prepared_revision.h"

/* Gives `prepared` its failures, and its targets their problems. False after an error or an
 * interrupt. */
bool revision_make_ready(const Project *project, Revision revision, const BuildWatch *watch,
                         PreparedRevision *prepared, GError **error);
