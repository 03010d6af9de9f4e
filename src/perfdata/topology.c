#include "perfdata/topology.h"

#include "base/cpu_list.h"
#include "base/number.h"

static void skip_sibling_lists(struct cursor *in)
{
    for (uint32_t left = cursor_u32(in); left && !in->failed; left--)
        feature_read_text(in);
}

static void read_nodes(const struct recording *recording, cpu_topology *topology)
{
    struct cursor in = recording_feature(recording, FEATURE_NUMA_TOPOLOGY);
    for (uint32_t left = cursor_u32(&in); left && !in.failed; left--) {
        int node = (int)cursor_u32(&in);
        cursor_skip(&in, 2 * sizeof(uint64_t)); /* total and free memory */
        AUTO_VECTOR cpu_list cpus = {0};
        error_free(cpu_list_parse(&cpus, feature_read_text(&in)));
        VECTOR_FOR_EACH (cpu, &cpus) {
            if ((size_t)*cpu < topology->count)
                topology->items[*cpu].node = node;
        }
    }
}

void recording_topology(const struct recording *recording, cpu_topology *topology)
{
    struct cursor counts = recording_feature(recording, FEATURE_CPU_COUNT);
    struct cursor in = recording_feature(recording, FEATURE_CPU_TOPOLOGY);
    skip_sibling_lists(&in); /* of sockets */
    skip_sibling_lists(&in); /* of cores */
    for (uint32_t left = cursor_u32(&counts); left && !in.failed; left--) {
        struct cpu_position position = {.cluster = -1, .cache_level = -1, .cache = -1};
        position.core = (int)cursor_u32(&in);
        position.socket = (int)cursor_u32(&in);
        if (!in.failed)
            vector_push(topology, position);
    }
    skip_sibling_lists(&in); /* of dies, which older recordings lack */
    VECTOR_FOR_EACH (position, topology) {
        int die = (int)cursor_u32(&in);
        position->die = MAX(die, 0);
    }
    read_nodes(recording, topology);
}
