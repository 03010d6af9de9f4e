/* A set of processors, in the form that sysfs and -C use: "0-3,8". A zeroed list is empty. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

enum { CPU_LIMIT = 1 << 16 };

/* Ascending, without repeats. Release it with vector_release or AUTO_VECTOR. */
typedef VECTOR(int) cpu_list;

/* Adds the processors that `text` names. White space alone names none. */
struct error *cpu_list_parse(cpu_list *list, const char *text);

void cpu_list_add(cpu_list *list, int cpu);
void cpu_list_add_all(cpu_list *list, const cpu_list *more);
bool cpu_list_contains(const cpu_list *list, int cpu);
void cpu_list_format(const cpu_list *list, struct buffer *out);
