/* Which of a track's batches belong to which of the hosts or labels that take turns in it. */
#pragma once

#include "model/rows/timeline.h"

/* An empty set of hosts with their labels. Its keys are the setups of points. */
GHashTable *hosts_new(void);

/* "ci-1 opcache", or "" without a host or label. For g_free. */
char *host_name(const BatchPoint *point);
