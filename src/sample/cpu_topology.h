/* Where each CPU sits in its machine. A zeroed topology knows nothing. */
#pragma once

#include "base/vector.h"

/* Unknown numbers are -1, except that a machine without dies or nodes has number 0 of each. */
struct cpu_position {
    int socket, die, cluster, core, node;
    int cache_level, cache; /* of the one level that was asked for */
};

typedef VECTOR(struct cpu_position) cpu_topology; /* indexed by CPU number */
