#include "supervisor/process_stat.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

long process_stat_field(long pid, int field)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%ld/stat", pid);
    g_auto(Descriptor) file = open(text, O_RDONLY);
    ssize_t length = file >= 0 ? read(file, text, sizeof text - 1) : 0;
    text[MAX(length, 0)] = '\0';
    const char *cursor = strrchr(text, ')');
    for (int i = 0; cursor && i <= field; i++)
        cursor = strchr(cursor + 1, ' ');
    return cursor ? strtol(cursor, NULL, 10) : 0;
}
