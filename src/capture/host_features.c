#include "capture/host_features.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/file.h"
#include "build_config.h"
#include "linux/sysfs.h"

static void add_text(struct writer *writer, enum feature feature, const char *text)
{
    if (text)
        encode_feature_text(writer_feature(writer, feature), text);
}

/* The value on the first line of /proc/cpuinfo with this label, or NULL. */
static const char *cpuinfo_field(const char *cpuinfo, const char *label, struct arena *arena)
{
    for (const char *line = cpuinfo; line; line = strchr(line + 1, '\n')) {
        const char *at = line + (*line == '\n');
        if (!text_starts_with(at, label))
            continue;
        at += strlen(label) + strspn(at + strlen(label), " \t");
        if (text_starts_with(at, ": "))
            return arena_text(arena, at + 2, strcspn(at + 2, "\n"));
    }
    return NULL;
}

static void add_processor(struct writer *writer, const struct kernel *kernel)
{
    /* The first processor's entry is enough; the whole file is slow on a large machine. */
    enum { FIRST_ENTRY_SIZE = 1024 };
    char cpuinfo[FIRST_ENTRY_SIZE] = "\n";
    AUTO_FREE char *path = text_format("%s/cpuinfo", kernel->procfs);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, cpuinfo + 1, sizeof cpuinfo - 2) < 0)
        return;
    CLEANUP(arena_release) struct arena arena = {0};
    add_text(writer, FEATURE_CPU_DESCRIPTION,
             cpuinfo_field(cpuinfo, "model name", &arena) ?: cpuinfo_field(cpuinfo, "cpu", &arena));

    const char *vendor = cpuinfo_field(cpuinfo, "vendor_id", &arena);
    const char *family = cpuinfo_field(cpuinfo, "cpu family", &arena);
    const char *model = cpuinfo_field(cpuinfo, "model", &arena);
    const char *stepping = cpuinfo_field(cpuinfo, "stepping", &arena);
    AUTO_FREE char *id =
        vendor && family && model && stepping
            ? text_format("%s,%s,%s,%s", vendor, family, model, stepping)
            : sysfs_text(kernel->sysfs, "devices/system/cpu/cpu0/regs/identification/midr_el1");
    add_text(writer, FEATURE_CPU_ID, id);
}

static void add_command_line(struct writer *writer, char *const *words)
{
    struct encoder encoder = writer_feature(writer, FEATURE_COMMAND_LINE);
    uint32_t count = 0;
    while (words[count])
        count++;
    encode_u32(encoder, count);
    for (uint32_t i = 0; i < count; i++)
        encode_feature_text(encoder, words[i]);
}

/* Appends the count, then each name and value. False, with nothing appended, if there are none. */
static bool encode_capabilities(struct encoder encoder, const struct pmu *pmu)
{
    CLEANUP(text_list_release) text_list names = {0};
    if (!sysfs_names(&names, pmu->directory, "caps") || !names.count)
        return false;
    encode_u32(encoder, (uint32_t)names.count);
    VECTOR_FOR_EACH (name, &names) {
        AUTO_FREE char *value = sysfs_text(pmu->directory, "caps/%s", *name);
        encode_feature_text(encoder, *name);
        encode_feature_text(encoder, value ?: "");
    }
    return true;
}

static void add_counted(struct writer *writer, enum feature feature, uint32_t count,
                        const struct buffer *entries)
{
    if (!count)
        return;
    struct encoder encoder = writer_feature(writer, feature);
    encode_u32(encoder, count);
    buffer_append(encoder.out, entries->data, entries->size);
}

/* The PMU named "cpu" has a feature of its own. */
static void add_capabilities(struct writer *writer, struct pmu_range pmus)
{
    CLEANUP(buffer_release) struct buffer entries = {0}, of_cpu = {0};
    uint32_t count = 0;
    for (const struct pmu *pmu = pmus.items; pmu < pmus.items + pmus.count; pmu++) {
        if (text_equal(pmu->name, "cpu")) {
            if (encode_capabilities((struct encoder){&of_cpu}, pmu))
                buffer_append(writer_feature(writer, FEATURE_CPU_PMU_CAPABILITIES).out, of_cpu.data,
                              of_cpu.size);
        } else if (encode_capabilities((struct encoder){&entries}, pmu)) {
            encode_feature_text((struct encoder){&entries}, pmu->name);
            count++;
        }
    }
    add_counted(writer, FEATURE_PMU_CAPABILITIES, count, &entries);
}

static void add_pmus(struct writer *writer, struct event_catalog *catalog)
{
    struct pmu_range pmus = event_catalog_pmus(catalog);
    CLEANUP(buffer_release) struct buffer types = {0}, cores = {0}, cpus = {0};
    uint32_t core_count = 0;
    for (const struct pmu *pmu = pmus.items; pmu < pmus.items + pmus.count; pmu++) {
        encode_u32((struct encoder){&types}, pmu->type);
        encode_feature_text((struct encoder){&types}, pmu->name);
        if (pmu->is_core) {
            cpus.size = 0;
            cpu_list_format(&pmu->cpus, &cpus);
            encode_feature_text((struct encoder){&cores}, pmu->name);
            encode_feature_text((struct encoder){&cores}, buffer_string(&cpus));
            core_count++;
        }
    }
    add_counted(writer, FEATURE_PMU_MAPPINGS, (uint32_t)pmus.count, &types);
    add_counted(writer, FEATURE_HYBRID_TOPOLOGY, core_count > 1 ? core_count : 0, &cores);
    add_capabilities(writer, pmus);
}

void host_features_add(struct writer *writer, const struct kernel *kernel,
                       struct event_catalog *catalog, char *const *command_line)
{
    struct utsname names;
    if (uname(&names) == 0) {
        add_text(writer, FEATURE_HOSTNAME, names.nodename);
        add_text(writer, FEATURE_OS_RELEASE, names.release);
        add_text(writer, FEATURE_ARCH, names.machine);
    }
    add_text(writer, FEATURE_VERSION, "perch " PERCH_VERSION);
    encode_u64(writer_feature(writer, FEATURE_TOTAL_MEMORY),
               (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) >> 10);
    if (command_line)
        add_command_line(writer, command_line);
    add_processor(writer, kernel);
    add_pmus(writer, catalog);
    host_features_add_topology(writer, kernel);
}

void host_features_add_clock(struct writer *writer, int32_t clock)
{
    enum { CLOCK_DATA_VERSION = 1 };
    struct timespec resolution, wall, now;
    if (clock_getres(clock, &resolution) != 0 || clock_gettime(CLOCK_REALTIME, &wall) != 0 ||
        clock_gettime(clock, &now) != 0)
        return;
    encode_u64(writer_feature(writer, FEATURE_CLOCK_ID), timespec_ns(resolution));
    struct encoder encoder = writer_feature(writer, FEATURE_CLOCK_DATA);
    encode_u32(encoder, CLOCK_DATA_VERSION);
    encode_u32(encoder, (uint32_t)clock);
    encode_u64(encoder, timespec_ns(wall));
    encode_u64(encoder, timespec_ns(now));
}
