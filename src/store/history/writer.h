/* Appends rows to a CSV history that other processes may be appending to as well. */
#pragma once

#include "store/history/layout.h"

typedef struct HistoryWriter HistoryWriter;

/* Creates the file with its header, or checks that it is a history, and reserves a batch time. */
HistoryWriter *history_writer_open(const char *path, GError **error);
void history_writer_free(HistoryWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryWriter, history_writer_free)

/* Now, or the first second after it that no other batch of this file has. */
int64_t history_writer_time(const HistoryWriter *writer);

/*
 * Gives up the batch time, and keeps all other writers waiting, so that this one can read before it
 * appends.
 */
bool history_writer_hold(HistoryWriter *writer, GError **error);

/*
 * Writes all of the rows or none. With them, the file gains the columns after `command` that it
 * lacks, and those of the rows' extra cells.
 */
bool history_writer_append(HistoryWriter *writer, const Results *rows, GError **error);

/* A message if a torn row was moved out of the file since the last call, or else NULL. */
char *history_writer_take_notice(HistoryWriter *writer);
