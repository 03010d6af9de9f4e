/*
 * The small text files and directories of sysfs and its kin. `root` is where the file system is
 * mounted, so that tests can pass a tree of their own; `format` gives a path below it.
 */
#pragma once

#include "base/cpu_list.h"
#include "base/text.h"

/* The contents without trailing white space, or NULL if they cannot be read. free() it. */
PRINTF_LIKE(2) char *sysfs_text(const char *root, const char *format, ...);

/* Decimal, or hexadecimal after 0x. False if the file is absent or holds something else. */
PRINTF_LIKE(3) bool sysfs_number(uint64_t *value, const char *root, const char *format, ...);

/* Adds the CPUs that the file lists. False if it is absent or holds something else. */
PRINTF_LIKE(3) bool sysfs_cpus(cpu_list *cpus, const char *root, const char *format, ...);

/* Appends the directory's names, sorted with numbers by value. False, with errno, on failure. */
PRINTF_LIKE(3) bool sysfs_names(text_list *names, const char *root, const char *format, ...);

struct error *sysfs_online_cpus(const char *root, cpu_list *cpus);
