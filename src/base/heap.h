/* Advice to the C library's heap. */
#pragma once

/* For a job that is about to fill tables of many megabytes: huge pages spare it most page faults.
 */
void heap_expect_growth(void);
