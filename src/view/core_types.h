/* On a processor with several kinds of core, one event is opened once for each kind. */
#pragma once

#include "base/arena.h"

/*
 * For a name like "cpu_atom/cycles/P" or "armv8_cortex_a53/cycles/": the rest from its first slash,
 * which such twins share. NULL if the name is not that of a core's event.
 */
const char *core_event_common_name(const char *name);

/* "cpu_core/cycles/" and "cpu_atom/cycles/" give "cpu_core+cpu_atom/cycles/". */
const char *core_event_join_names(struct arena *arena, const char *name, const char *twin);
