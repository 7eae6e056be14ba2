/* Finds the same lines in two versions of some files, wherever they have moved. */
#pragma once

#include "analysis/profile/match_functions.h"

enum { NO_PARTNER = -1 };

typedef struct {
    uint32_t group;  /* the same for a file's two versions; a file's lines follow each other */
    uint32_t hash;   /* of its content */
    int32_t partner; /* its index on the other side, to be filled in */
    bool is_same;    /* and otherwise it has no partner, or stands where its partner stood */
} AlignedLine;

/* Takes two arrays of AlignedLine. A file should start with a line that stands for its start. */
void lines_align(GArray *const lines[SIDE_COUNT]);
