/*
 * Gives registers to values while their nodes are compiled in order. A value of the guest's state
 * is loaded only when it is needed, and is never spilled while the state still has it.
 */
#pragma once

#include "engine/amd64/compiler/nodes.h"

void registers_start(void);

/* The registers that the functions below give are the node's, until the next one starts. */
void registers_start_node(Value node);

/* NO_REGISTER for NO_VALUE. */
Register registers_use(Value value);

/* For an instruction that reads this many bytes. */
Operand registers_use_operand(Value value, size_t size);

/* For the node's own value. It may be that of an input which is not needed again. */
Register registers_take_result(void);

/* The same, but it starts as this input, and is that of no other one that is in use. */
Register registers_take_copy(Value input);

/* Whether it is in a register that nothing needs after this node. */
bool registers_can_take(Value input);

/* Where it is now, which changes nothing. It must not be a constant. */
Operand registers_find(Value value);

/* Loads or moves it there, and changes nothing else. */
void registers_copy_to(Register reg, Value value);

/* The state has this value, from now on or already. */
void registers_note_in_state(Value value, int offset, uint8_t size);

/* Comes before a write to the state. */
void registers_rescue(int offset, size_t size);

/* Frees the registers that a C function may change. */
void registers_free_for_call(void);
