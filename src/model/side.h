/* The two sides of a comparison. */
#pragma once

typedef enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } Side;
