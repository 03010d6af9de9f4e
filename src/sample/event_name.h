/* The names of the kernel's generic events. */
#pragma once

#include "base/buffer.h"
#include "sample/attr.h"

/* Appends the name that perf gives an event of which only the attributes are known. */
void event_name_from_attr(struct buffer *name, const struct event_attr *attr);
