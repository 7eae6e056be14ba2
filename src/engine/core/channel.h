/* Sends messages to benchcli. They wait in a buffer, since a write costs more than a mark. */
#pragma once

#include "engine/core/core.h"
#include "engine/protocol.h"

void channel_open(void);

/* For a forked child, whose messages carry its own id. */
void channel_follow_fork(void);

/* The body is `head` followed by `text`, which may be NULL. Text that does not fit is cut. */
void channel_send(EngineMessage message, const void *head, size_t size, const char *text);

/* Continues the last message, if it is of this kind and has room. `size` is at most a body's. */
void channel_append(EngineMessage message, const void *bytes, size_t size);

void channel_flush(void);

/* Whether any message waits, other than translations and costs. */
bool channel_is_urgent(void);

/* Sends a question, and waits for benchcli's answer. That is empty if it cannot be asked. */
void channel_ask(EngineMessage question, const char *text, char answer[VKI_PATH_MAX]);
