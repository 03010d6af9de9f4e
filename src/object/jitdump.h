/*
 * A jitdump file: the log in which a JIT compiler writes each piece of code that it makes or moves.
 * Code is known by its offset in the file, which stays the same wherever and whenever it is mapped.
 */
#pragma once

#include "arch/machine.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct jit_code {
    const char *name;
    struct span bytes;
    uint64_t offset; /* of `bytes` in the file */
    size_t first_line, line_count;
};

struct jit_line {
    uint32_t offset; /* into the code; the line holds from here to the next one */
    uint32_t line, discriminator;
    const char *file;
};

/* From `time` on, a piece of code is at `address`. */
struct jit_placement {
    uint64_t time, address;
    int32_t pid, tid; /* as the process saw them */
    uint32_t code;    /* an index of `codes` */
};

/* It points into the file's bytes. A zeroed one is empty. */
struct jitdump {
    uint32_t elf_machine;
    bool big_endian;
    bool has_processor_clock;      /* times are cycles, not those of the recording */
    VECTOR(struct jit_code) codes; /* by rising offset */
    VECTOR(struct jit_line) lines;
    VECTOR(struct jit_placement) placements; /* in the file's order */
};

/* Whether this is a path like ".../jit-123.dump", which a JIT compiler maps to announce its log. */
bool jitdump_is_path(const char *path);

/* A log that is cut short gives its whole records. */
struct error *jitdump_parse(struct span bytes, struct jitdump *dump);
void jitdump_release(struct jitdump *dump);

/* NULL if there is none. */
const struct jit_code *jitdump_find_code(const struct jitdump *dump, uint64_t offset);
const struct jit_line *jitdump_find_line(const struct jitdump *dump, uint64_t offset);
