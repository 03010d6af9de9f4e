/* An object's unwind tables together. Any thread may ask. */
#pragma once

#include "unwind/function_bounds.h"
#include "unwind/rule.h"

/* From .eh_frame, or else .debug_frame. */
bool object_frame_rule(struct object *object, uint64_t offset, struct rule *rule);
bool object_has_frame_entry(struct object *object, uint64_t offset);

bool object_exidx_rule(struct object *object, uint64_t offset, struct rule *rule);

/* Whether the place is in a PLT, where nothing has been pushed since the call. */
bool object_is_stub(struct object *object, uint64_t offset);
