/* Which objects a recording's samples fall in. */
#pragma once

#include "pipeline/session.h"

typedef VECTOR(struct object *) object_list;
typedef VECTOR(struct recorded_build_id) build_id_list;

/*
 * Runs the session and lists, by name, the objects of its samples, stacks and branches. A hardware
 * trace may pass through any object, so with one, all that were mapped count. Open the session with
 * `no_itrace`.
 */
struct error *session_find_hit_objects(struct session *session, object_list *objects);

/*
 * The build IDs in the header, by path. Where it has none, or with `only_hit`, those of the objects
 * that are hit, for which this runs the session.
 */
struct error *session_list_build_ids(struct session *session, bool only_hit, build_id_list *ids);
