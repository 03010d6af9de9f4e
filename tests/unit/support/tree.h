/* A temporary directory of small files, to stand in for sysfs and its kin. */
#pragma once

#include "base/memory.h"

/* Its path. */
char *tree_new(void);

/* Writes a line of text, making the directories on the way. `format` gives the path below it. */
PRINTF_LIKE(3) void tree_put(const char *tree, const char *text, const char *format, ...);

/* Removes the directory and frees the path. */
void tree_free(char *tree);
