/* The layout of the machine on which a recording was made. */
#pragma once

#include "perfdata/recording.h"
#include "sample/cpu_topology.h"

/* Sockets, dies, cores and nodes; empty if they were not recorded. No recording has clusters. */
void recording_topology(const struct recording *recording, cpu_topology *topology);
