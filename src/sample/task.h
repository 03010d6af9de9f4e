/* A thread, and what its process had mapped, during a stretch of time in which neither changed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    uint64_t offset; /* the location offset of `start` */
    struct object *object;
};

/* An immutable set of mappings; equal pointers mean equal contents. NULL is the empty set. */
struct address_space;

struct task {
    int32_t pid, tid;
    const char *comm;          /* interned and printable, so pointers compare; ":TID" if unknown */
    const char *eventual_comm; /* the same, but for an unknown one the first name it gets later */
    const struct address_space *user_space, *kernel_space;
    /* Until an exec is over, the saved user registers still point into the old program. */
    const struct address_space *space_before_exec;
};
