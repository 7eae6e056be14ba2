/* Reads what one process sends of its data. */
#pragma once

#include "run/data/own_sites.h"
#include "run/data/recorded_data.h"

typedef struct ProcessData ProcessData;

ProcessData *process_data_new(RecordedData *recorded, OwnSites *sites, ProcessProfile *profile);
void process_data_free(ProcessData *process);

/* Takes the body of a message from ENGINE_OWNERS to ENGINE_POINTERS. Fails if it is garbled. */
bool process_data_read(ProcessData *process, EngineMessage message, CodeMapping mapping,
                       Slice body);
