/* Where functions start and end according to unwind tables, which stripped binaries keep. */
#pragma once

#include "object/object.h"

/* The offsets of the function around `offset`. False if no table covers it. Any thread may ask. */
bool object_find_function_bounds(struct object *object, uint64_t offset, uint64_t *start,
                                 uint64_t *end);
