/*
 * A PMU is a source of events that the kernel describes in sysfs: its attr type, the CPUs that it
 * serves, the bit fields of its configuration ("formats") and its named events ("aliases").
 * Read its other files, such as CoreSight's registers, with linux/sysfs.h and `directory`.
 */
#pragma once

#include "base/cpu_list.h"
#include "base/text.h"
#include "sample/attr.h"

struct pmu {
    const char *name;
    const char *directory;
    uint32_t type;
    bool is_core;   /* it counts the generic hardware events of its CPUs */
    bool is_uncore; /* it counts for no task, and only on `cpus` */
    cpu_list cpus;  /* empty if it serves all */
};

/* The PMUs and tracepoints of one machine, found on first use. Zero it, then set the roots. */
struct event_catalog {
    const char *sysfs_root;   /* NULL for this machine's */
    const char *tracefs_root; /* likewise */
    bool has_scanned;
    VECTOR(struct pmu) pmus;
    struct vendor_events *vendor; /* NULL until needed */
    struct arena arena;
};

struct pmu_range {
    const struct pmu *items;
    size_t count;
};

/* All PMUs, sorted by name. They last as long as the catalog. */
struct pmu_range event_catalog_pmus(struct event_catalog *catalog);
const struct pmu *event_catalog_find_pmu(struct event_catalog *catalog, const char *name);

/* Whether a user's name or glob means this PMU: "imc" means uncore_imc_0 and uncore_imc_1. */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

/* More than one on a machine with mixed core types. */
size_t event_catalog_core_count(struct event_catalog *catalog);

const char *event_catalog_sysfs(const struct event_catalog *catalog);
struct error *event_catalog_tracefs(struct event_catalog *catalog, const char **root);
void event_catalog_release(struct event_catalog *catalog);

/* Where a term goes: `mask` selects bits of config (word 0) or config1 to config4. */
enum { CONFIG_WORDS = 5 };
struct pmu_format {
    unsigned word;
    uint64_t mask;
};

/* False if the PMU, which may be NULL, has no such term. Every PMU has config to config4. */
bool pmu_find_format(const struct pmu *pmu, const char *term, struct pmu_format *format);

uint64_t pmu_format_get(struct pmu_format format, const struct event_attr *attr);
uint64_t pmu_format_largest(struct pmu_format format);

/* Replaces the field with the low bits of `value`. */
void pmu_format_set(struct pmu_format format, struct event_attr *attr, uint64_t value);

struct pmu_alias {
    const char *name;  /* as sysfs spells it */
    const char *terms; /* such as "event=0x3c,umask=0x01" */
    const char *unit;  /* "" if it has none */
    double scale;
    bool is_per_package; /* every CPU of a package reads the same counter */
    bool is_snapshot;    /* a level, not a running total */
};

/* Case is ignored. The texts live in the arena. */
bool pmu_find_alias(const struct pmu *pmu, const char *name, struct arena *arena,
                    struct pmu_alias *alias);
void pmu_alias_names(const struct pmu *pmu, text_list *names);
