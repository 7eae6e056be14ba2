/* Reads /proc/PID/stat. */
#pragma once

/* Counted from the field after the name. */
enum {
    STAT_PARENT = 1,
    STAT_CHILDREN_FAULTS = 8,
    STAT_CHILDREN_USER_TIME = 13,
    STAT_CHILDREN_SYSTEM_TIME
};

/* 0 if there is no such process. */
long process_stat_field(long pid, int field);
