/* Finds the statuses of PHP's responses in the output of php-cgi. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

typedef struct HttpStatuses HttpStatuses;

HttpStatuses *http_statuses_new(void);
void http_statuses_free(HttpStatuses *statuses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpStatuses, http_statuses_free)

void http_statuses_feed(HttpStatuses *statuses, Slice output);

/* Each that some response had, as "200" or "200,302". */
char *http_statuses_describe(const HttpStatuses *statuses, int64_t request_count);
