/* Prints stat tables to a descriptor, in the form that the style chooses. */
#pragma once

#include <locale.h>

#include "output/stat/form.h"

/* Set the first four members and zero the rest. */
struct stat_printer {
    int fd; /* -1 prints nothing */
    const char *name;
    struct stat_style style;
    bool clears_screen; /* before each interval */
    size_t interval_count;
    locale_t locale;
};

/* What surrounds the result in the text form. */
struct stat_result {
    const char *subject; /* with its quotes: "'ls -l'", "process id '17'" */
    bool has_cpu_times;
    uint64_t user_ns, system_ns;
    const uint64_t *run_times_ns; /* for --table, one for each run; else NULL */
};

struct error *stat_print_interval(struct stat_printer *printer, const struct stat_table *table,
                                  uint64_t elapsed_ns);
struct error *stat_print_result(struct stat_printer *printer, const struct stat_table *table,
                                const struct stat_result *result);
void stat_printer_release(struct stat_printer *printer);
