/*
 * The bodies of the records about tasks, mappings and trace buffers. Each parser returns false if
 * the record is too short. Texts point into the record and are as untrusted as it is.
 */
#pragma once

#include "sample/build_id.h"
#include "sample/record.h"

/* A cursor over what follows the header, without the sample-id trailer. */
struct cursor record_body(const struct record *record);

enum { COMPRESSION_ZSTD = 1 }; /* the one method of COMPRESSED records */

/* In the order of a NAMESPACES record. */
enum { NAMESPACE_COUNT = 7 };
extern const char *const namespace_names[NAMESPACE_COUNT];

/* Unlike "[vdso]" and "//anon". */
static inline bool mmap_path_is_file(const char *path)
{
    return path[0] == '/' && path[1] != '/';
}

struct mmap_record { /* MMAP and MMAP2 */
    int32_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, inode_generation;
    bool has_build_id; /* in place of the device and inode */
    struct build_id build_id;
    uint32_t protection, flags;
    const char *path;
};
bool record_parse_mmap(const struct record *record, struct mmap_record *mmap);

struct comm_record {
    int32_t pid, tid;
    bool is_exec;
    const char *comm;
};
bool record_parse_comm(const struct record *record, struct comm_record *comm);

struct fork_record { /* FORK and EXIT */
    int32_t pid, parent_pid, tid, parent_tid;
    uint64_t time;
};
bool record_parse_fork(const struct record *record, struct fork_record *fork);

struct ksymbol_record {
    uint64_t address;
    uint32_t length;
    uint16_t type, flags;
    const char *name;
};
bool record_parse_ksymbol(const struct record *record, struct ksymbol_record *ksymbol);

struct aux_record {
    uint64_t offset, size, flags;
};
bool record_parse_aux(const struct record *record, struct aux_record *aux);

struct auxtrace_record { /* the trace itself is the record's payload */
    uint64_t size, offset, reference;
    uint32_t index;
    int32_t tid, cpu;
};
bool record_parse_auxtrace(const struct record *record, struct auxtrace_record *auxtrace);

/* How many records a LOST record, or samples a LOST_SAMPLES record, says were dropped. */
uint64_t record_lost_count(const struct record *record);
