/*
 * Address filters limit a hardware trace to some code. Users name functions, as in
 * "filter main @ /bin/ls"; the kernel wants numbers, which for a binary are file offsets.
 */
#pragma once

#include "event/selection.h"
#include "linux/kernel_interface.h"

/*
 * Rewrites the event's filter, if it has one. Each of its parts, with commas or spaces between, is
 *     filter|start|stop|tracestop START [/ SIZE] [@ FILE]
 * START is a number, a symbol, or * for all of the file's code. SIZE is a number, or the symbol
 * with which the range ends. Without a file, the code is the kernel's.
 */
struct error *address_filter_resolve(const struct kernel *kernel, struct event_selection *selection,
                                     struct selected_event *event);
