#include <fnmatch.h>

#include "event/pmu.h"
#include "event/vendor.h"
#include "linux/kernel_interface.h"
#include "linux/sysfs.h"
#include "linux/tracefs.h"

#define PMU_DIRECTORY "bus/event_source/devices"

const char *event_catalog_sysfs(const struct event_catalog *catalog)
{
    return catalog->sysfs_root ? catalog->sysfs_root : kernel_of_host().sysfs;
}

struct error *event_catalog_tracefs(struct event_catalog *catalog, const char **root)
{
    *root = catalog->tracefs_root;
    if (!*root)
        TRY(tracefs_find(root));
    catalog->tracefs_root = *root;
    return NULL;
}

static void add_pmu(struct event_catalog *catalog, const char *name)
{
    struct pmu pmu = {
        .name = arena_string(&catalog->arena, name),
        .directory = arena_format(&catalog->arena, "%s/" PMU_DIRECTORY "/%s",
                                  event_catalog_sysfs(catalog), name),
    };
    uint64_t type;
    if (!sysfs_number(&type, pmu.directory, "type"))
        return;
    pmu.type = (uint32_t)type;
    pmu.is_core = sysfs_cpus(&pmu.cpus, pmu.directory, "cpus") || text_equal(name, "cpu") ||
                  text_equal(name, "cpum_cf");
    /* Arm's statistical profiler has a mask too, yet it follows tasks. */
    pmu.is_uncore = !pmu.is_core && sysfs_cpus(&pmu.cpus, pmu.directory, "cpumask") &&
                    !text_starts_with(name, "arm_spe");
    vector_push(&catalog->pmus, pmu);
}

struct pmu_range event_catalog_pmus(struct event_catalog *catalog)
{
    if (!catalog->has_scanned) {
        CLEANUP(text_list_release) text_list names = {0};
        sysfs_names(&names, event_catalog_sysfs(catalog), PMU_DIRECTORY);
        VECTOR_FOR_EACH (name, &names)
            add_pmu(catalog, *name);
        catalog->has_scanned = true;
    }
    return (struct pmu_range){catalog->pmus.items, catalog->pmus.count};
}

const struct pmu *event_catalog_find_pmu(struct event_catalog *catalog, const char *name)
{
    struct pmu_range pmus = event_catalog_pmus(catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        if (text_equal(pmu->name, name))
            return pmu;
    }
    return NULL;
}

size_t event_catalog_core_count(struct event_catalog *catalog)
{
    struct pmu_range pmus = event_catalog_pmus(catalog);
    size_t count = 0;
    VECTOR_FOR_EACH (pmu, &pmus)
        count += pmu->is_core;
    return count;
}

/* An instance is numbered, or on Arm systems named for its address. */
static bool is_instance_suffix(const char *suffix)
{
    size_t length = strlen(suffix);
    return strspn(suffix, "0123456789_") == length ||
           (suffix[0] == '_' && length > 3 && strspn(suffix + 1, "0123456789abcdef") == length - 1);
}

static bool name_matches(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, 0) == 0 ||
           (text_starts_with(name, pattern) && is_instance_suffix(name + strlen(pattern)));
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
    static const char prefix[] = "uncore_";
    return name_matches(pmu->name, pattern) || (text_starts_with(pmu->name, prefix) &&
                                                name_matches(pmu->name + strlen(prefix), pattern));
}

void event_catalog_release(struct event_catalog *catalog)
{
    VECTOR_FOR_EACH (pmu, &catalog->pmus)
        vector_release(&pmu->cpus);
    vector_release(&catalog->pmus);
    vendor_events_freep(&catalog->vendor);
    arena_release(&catalog->arena);
    *catalog = (struct event_catalog){0};
}
