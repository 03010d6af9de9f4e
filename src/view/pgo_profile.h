/* The counts of one binary, at its own addresses, as profile-guided optimizers want them. */
#pragma once

#include "object/store.h"
#include "profile/code_counts.h"

/* The end of a branch that lies in another binary. */
#define PGO_OUTSIDE UINT64_MAX

struct pgo_range {
    uint64_t first, last;
    uint64_t next; /* the instruction that it ran on to, or `last` if that branched */
    uint64_t count;
    uint64_t after_return; /* how many of `count` began with a return to `first` */
};

struct pgo_branch {
    uint64_t from, to;
    uint64_t count, mispredicted;
};

struct pgo_sample {
    uint64_t address, count;
};

struct pgo_segment {
    uint64_t address, offset, size;
};

struct pgo_profile {
    const char *name;                    /* the binary's */
    VECTOR(struct pgo_segment) segments; /* its executable ones; at least one */
    VECTOR(struct pgo_range) ranges;
    VECTOR(struct pgo_branch) branches; /* without interrupts and system calls */
    VECTOR(struct pgo_sample) samples;  /* of the first sampled event */
};

/* `binary` is a path, or NULL for the user-space binary that has the most counts. */
struct error *pgo_profile_new(const struct code_counts *counts, const struct object_store *objects,
                              const char *binary, struct pgo_profile **made);
void pgo_profile_free(struct pgo_profile *profile);
DEFINE_CLEANUP(pgo_profile)

/* Of an address in the profile. */
uint64_t pgo_file_offset(const struct pgo_profile *profile, uint64_t address);
