/*
 * The kernel reports only changes, so what exists when a recording starts is described in records
 * made from procfs and sysfs. They have a time of zero.
 */
#pragma once

#include "linux/kernel_interface.h"
#include "perfdata/record_encoding.h"

struct inode_key {
    uint64_t device, inode;
};
DEFINE_HASH_MAP(inode_id_map, struct inode_key, struct build_id, HASH_STRUCT, EQUAL_STRUCTS)

struct existing {
    const struct kernel *kernel;
    struct encoder encoder;
    struct record_stamp stamp;
    const struct event_attr *tracker; /* which records, and in which form, the kernel will add */
    bool omits_mappings;
    struct inode_id_map *build_ids; /* of the files met so far */
};

/* Its threads, their names and namespaces, and its mappings. Nothing if it has gone. */
void existing_describe_process(const struct existing *existing, int32_t pid);

void existing_describe_cgroups(const struct existing *existing);

/* The kernel's text, modules and BPF programs. False if their addresses are hidden. */
bool existing_describe_kernel(const struct existing *existing);
