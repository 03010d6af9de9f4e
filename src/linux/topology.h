/* This machine's layout, from sysfs. */
#pragma once

#include "base/cpu_list.h"
#include "sample/cpu_topology.h"

/* Describes the listed CPUs. A `cache_level` of 0 means the last. */
void topology_read(const char *sysfs, const cpu_list *cpus, unsigned cache_level,
                   cpu_topology *topology);
