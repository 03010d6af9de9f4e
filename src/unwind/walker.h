/*
 * Walks a user stack from saved registers and a copy of its top. It never invents a frame: a result
 * that does not come from call-frame information counts only if it follows a call instruction.
 */
#pragma once

#include "sample/sample.h"
#include "unwind/site_cache.h"

struct walk_input {
    struct machine kernel; /* the one that made the recording */
    const struct address_space *space;
    struct registers registers;
    struct span stack;
    size_t most_frames;
};

typedef VECTOR(uint64_t) address_list;

/*
 * Appends an address for each frame, leaf first. A caller's is the last byte of its call
 * instruction, so that it lies in the right function and line.
 */
enum stack_end walk_stack(struct site_cache *sites, const struct walk_input *input,
                          address_list *addresses);

/* False if the sample does not hold it. `number` is the kernel's. */
bool registers_get(const struct registers *registers, unsigned number, uint64_t *value);

/* Finds an AArch64 return address's site, first removing any pointer authentication code. */
struct site *find_signed_return(struct site_cache *sites, const struct address_space *space,
                                uint64_t *address);
