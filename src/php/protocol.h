/*
 * What the extension tells benchcli when PHP shuts down. Each message is a line of valgrind's log.
 *
 * Functions are numbered from 0 in the order of their messages. A NODE is twice a function's
 * number, plus 1 where it was called from within itself.
 */
#pragma once

#define EXTENSION_PREFIX "benchcli-php: "

#define PHP_MESSAGE_FUNCTION "function" /* FIRST-LINE NAME, a tab, FILE */
#define PHP_MESSAGE_CALL "call" /* NODE NODE LINE COUNT, and the inclusive cost in each event */
#define PHP_MESSAGE_OVERHEAD "overhead"   /* the costs that were left out of the calls */
#define PHP_MESSAGE_END "end"             /* the number of call messages */
#define PHP_MESSAGE_NO_TOTALS "no-totals" /* callgrind's counters were not found */

#define PHP_EVENTS "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim"
enum { PHP_EVENT_COUNT = 13 };

/* The first functions. The root has no cost of its own, and calls all that has no other caller. */
enum { PHP_ROOT, PHP_STARTUP, PHP_COMPILE, PHP_SHUTDOWN, PHP_FIBER };
