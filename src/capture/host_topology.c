#include "capture/host_features.h"
#include "linux/sysfs.h"

#define CPU_DIRECTORY "devices/system/cpu"
#define NODE_DIRECTORY "devices/system/node"

/* Appends the count, then each distinct list of siblings. False if the kernel has no such file. */
static bool encode_siblings(struct encoder encoder, const char *sysfs, const cpu_list *online,
                            const char *file)
{
    CLEANUP(text_list_release) text_list lists = {0};
    AUTO_VECTOR cpu_list covered = {0};
    VECTOR_FOR_EACH (cpu, online) {
        if (cpu_list_contains(&covered, *cpu))
            continue;
        char *list = sysfs_text(sysfs, CPU_DIRECTORY "/cpu%d/topology/%s", *cpu, file);
        if (!list)
            return false;
        vector_push(&lists, list);
        error_free(cpu_list_parse(&covered, list));
    }
    encode_u32(encoder, (uint32_t)lists.count);
    VECTOR_FOR_EACH (list, &lists)
        encode_feature_text(encoder, *list);
    return true;
}

static void encode_place(struct encoder encoder, const char *sysfs, uint32_t cpu, const char *file)
{
    uint64_t id;
    bool is_known = sysfs_number(&id, sysfs, CPU_DIRECTORY "/cpu%u/topology/%s", cpu, file);
    encode_u32(encoder, is_known ? (uint32_t)id : UINT32_MAX);
}

static void add_cpus(struct writer *writer, const char *sysfs)
{
    AUTO_VECTOR cpu_list online = {0}, present = {0};
    if (!sysfs_cpus(&online, sysfs, CPU_DIRECTORY "/online") || !online.count)
        return;
    cpu_list_add_all(&present, &online);
    sysfs_cpus(&present, sysfs, CPU_DIRECTORY "/present");
    uint32_t limit = (uint32_t)*vector_last(&present) + 1;
    struct encoder counts = writer_feature(writer, FEATURE_CPU_COUNT);
    encode_u32(counts, limit);
    encode_u32(counts, (uint32_t)online.count);

    CLEANUP(buffer_release) struct buffer body = {0};
    struct encoder encoder = {&body};
    if (!encode_siblings(encoder, sysfs, &online, "core_siblings_list") ||
        !encode_siblings(encoder, sysfs, &online, "thread_siblings_list"))
        return;
    for (uint32_t cpu = 0; cpu < limit; cpu++) {
        encode_place(encoder, sysfs, cpu, "core_id");
        encode_place(encoder, sysfs, cpu, "physical_package_id");
    }
    /* A pipe pads the feature, and perf would take the padding for a list of dies. */
    if (!encode_siblings(encoder, sysfs, &online, "die_cpus_list"))
        encode_u32(encoder, 0);
    for (uint32_t cpu = 0; cpu < limit; cpu++)
        encode_place(encoder, sysfs, cpu, "die_id");
    buffer_append(writer_feature(writer, FEATURE_CPU_TOPOLOGY).out, body.data, body.size);
}

static uint64_t kilobytes_after(const char *meminfo, const char *label)
{
    const char *found = meminfo ? strstr(meminfo, label) : NULL;
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static void add_nodes(struct writer *writer, const char *sysfs)
{
    AUTO_VECTOR cpu_list nodes = {0};
    if (!sysfs_cpus(&nodes, sysfs, NODE_DIRECTORY "/online") || !nodes.count)
        return;
    struct encoder encoder = writer_feature(writer, FEATURE_NUMA_TOPOLOGY);
    encode_u32(encoder, (uint32_t)nodes.count);
    VECTOR_FOR_EACH (node, &nodes) {
        AUTO_FREE char *meminfo = sysfs_text(sysfs, NODE_DIRECTORY "/node%d/meminfo", *node);
        AUTO_FREE char *cpus = sysfs_text(sysfs, NODE_DIRECTORY "/node%d/cpulist", *node);
        encode_u32(encoder, (uint32_t)*node);
        encode_u64(encoder, kilobytes_after(meminfo, "MemTotal:"));
        encode_u64(encoder, kilobytes_after(meminfo, "MemFree:"));
        encode_feature_text(encoder, cpus ?: "");
    }
}

void host_features_add_topology(struct writer *writer, const struct kernel *kernel)
{
    add_cpus(writer, kernel->sysfs);
    add_nodes(writer, kernel->sysfs);
}
