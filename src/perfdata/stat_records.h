/* The records of `stat record`. Each parser returns false if the record is malformed. */
#pragma once

#include "sample/record.h"
#include "sample/stat_counts.h"

/* Replaces the list. */
bool record_parse_thread_map(const struct record *record, stat_thread_list *threads);

enum cpu_map_encoding { CPU_MAP_LIST, CPU_MAP_MASK, CPU_MAP_RANGE };
enum { CPU_MAP_ANY = UINT16_MAX };

/* Reads any of the three encodings, in CPU_MAP or EVENT_UPDATE. "Any CPU" leaves the list empty. */
bool cpu_map_read(struct cursor *body, cpu_list *cpus);

enum stat_config_tag {
    STAT_CONFIG_AGGREGATION,
    STAT_CONFIG_INTERVAL,
    STAT_CONFIG_SCALE,
    STAT_CONFIG_CACHE_LEVEL,
    STAT_CONFIG_TAG_COUNT,
};
enum { STAT_CONFIG_LAST_CACHE = 5 };
bool record_parse_stat_config(const struct record *record, struct stat_config *config);

struct stat_record {
    uint64_t id;
    int32_t cpu;           /* or -1; older versions of perf give an index into CPU_MAP */
    uint32_t thread_index; /* into THREAD_MAP */
    struct stat_reading total;
};
bool record_parse_stat(const struct record *record, struct stat_record *stat);

struct stat_round_record {
    bool is_final; /* else it ends an interval */
    uint64_t elapsed_ns;
};
bool record_parse_stat_round(const struct record *record, struct stat_round_record *round);

/* The first word of EVENT_UPDATE; an event's ID and the new value follow. */
enum event_update_kind {
    EVENT_UPDATE_UNIT,
    EVENT_UPDATE_SCALE,
    EVENT_UPDATE_NAME,
    EVENT_UPDATE_CPUS
};
