#include "run/collect/http_statuses.h"

#include "base/line_buffer.h"
#include "base/number.h"
#include "base/regex.h"

enum { STATUS_LIMIT = 1000, USUAL_STATUS = 200 };

struct HttpStatuses {
    LineBuffer lines;
    int64_t in_last_line; /* or 0 */
    int64_t count;
    bool is_seen[STATUS_LIMIT];
};

/* A status comes straight after the body before it, and another header comes after it. */
static void read_line(Slice line, void *context)
{
    static FixedRegex status = {.pattern = "Status: (\\d{3})(?: [^\\r]{0,100})?\\r\\z"};
    static FixedRegex header = {.pattern = "\\A[\\w-]+: "};
    HttpStatuses *statuses = context;
    if (statuses->in_last_line != 0 && regex_matches(&header, line, NULL)) {
        statuses->is_seen[statuses->in_last_line] = true;
        statuses->count++;
    }
    RegexMatch match;
    if (!regex_matches(&status, line, &match) ||
        !number_parse(match.groups[1], &statuses->in_last_line))
        statuses->in_last_line = 0;
}

HttpStatuses *http_statuses_new(void)
{
    HttpStatuses *statuses = g_new0(HttpStatuses, 1);
    statuses->lines = line_buffer_make(read_line, statuses);
    return statuses;
}

void http_statuses_free(HttpStatuses *statuses)
{
    line_buffer_clear(&statuses->lines);
    g_free(statuses);
}

void http_statuses_feed(HttpStatuses *statuses, Slice output)
{
    line_buffer_feed(&statuses->lines, output);
}

/* PHP leaves out the usual status. */
char *http_statuses_describe(const HttpStatuses *statuses, int64_t request_count)
{
    GString *text = g_string_new("");
    for (int status = 0; status < STATUS_LIMIT; status++)
        if (statuses->is_seen[status] ||
            (status == USUAL_STATUS && statuses->count < request_count))
            g_string_append_printf(text, "%s%d", text->len > 0 ? "," : "", status);
    return g_string_free(text, FALSE);
}
