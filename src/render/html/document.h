/* The start and end that each of benchcli's pages has, by which it knows them again. */
#pragma once

#include <stdio.h>

/* The last line but one has the CRC-32 of all before it, so that an edited page is not replaced. */
#define PAGE_CHECKSUM_START "<!-- crc32 "
#define PAGE_CHECKSUM_FORMAT PAGE_CHECKSUM_START "%08lx -->"

typedef void BodyWriter(FILE *stream, const void *source);

/* `more_style` is added to that of the report. */
void document_write(FILE *stream, const char *title, const char *more_style, BodyWriter *write_body,
                    const void *source);
