#include "linux/topology.h"

#include "base/number.h"
#include "linux/sysfs.h"

static int read_id(const char *directory, const char *file, int otherwise)
{
    uint64_t id;
    return sysfs_number(&id, directory, "%s", file) ? (int)id : otherwise;
}

static int read_node(const char *directory)
{
    CLEANUP(text_list_release) text_list names = {0};
    sysfs_names(&names, directory, ".");
    VECTOR_FOR_EACH (name, &names) {
        uint64_t node;
        if (text_starts_with(*name, "node") && number_parse(*name + strlen("node"), &node))
            return (int)node;
    }
    return 0;
}

/* As in perf, a cache is known by the first CPU that shares it. */
static void read_cache(const char *directory, unsigned wanted, struct cpu_position *position)
{
    uint64_t level;
    for (int i = 0; sysfs_number(&level, directory, "cache/index%d/level", i); i++) {
        AUTO_VECTOR cpu_list sharers = {0};
        if ((wanted ? level == wanted : (int)level > position->cache_level) &&
            sysfs_cpus(&sharers, directory, "cache/index%d/shared_cpu_list", i) && sharers.count) {
            position->cache_level = (int)level;
            position->cache = sharers.items[0];
        }
    }
}

void topology_read(const char *sysfs, const cpu_list *cpus, unsigned cache_level,
                   cpu_topology *topology)
{
    VECTOR_FOR_EACH (cpu, cpus) {
        AUTO_FREE char *directory = text_format("%s/devices/system/cpu/cpu%d", sysfs, *cpu);
        struct cpu_position position = {
            .socket = read_id(directory, "topology/physical_package_id", -1),
            .die = read_id(directory, "topology/die_id", 0),
            .cluster = read_id(directory, "topology/cluster_id", -1),
            .core = read_id(directory, "topology/core_id", -1),
            .node = read_node(directory),
            .cache_level = -1,
            .cache = -1,
        };
        read_cache(directory, cache_level, &position);
        *vector_at_grown(topology, (size_t)*cpu) = position;
    }
}
