/* Nodes that read and write the guest's state. */
#pragma once

#include "engine/amd64/compiler/nodes.h"

void guest_state_start(void);

Value guest_state_get(int offset, uint8_t size, bool is_vector);

/* The flags are not written at once, but by each exit, which may skip that. */
void guest_state_put(int offset, Value value, uint8_t size);
void guest_state_add_flags(Node *exit);
