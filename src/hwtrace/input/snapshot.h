/*
 * An Arm debug-and-trace snapshot: a directory in which snapshot.ini lists cores with dumps of
 * their memory, trace sources with their registers, and the buffers that those wrote to.
 */
#pragma once

#include "base/buffer.h"
#include "hwtrace/input.h"
#include "hwtrace/world.h"

struct memory_dump {
    const char *name; /* of its file; printable */
    uint64_t address, size;
    struct span bytes; /* empty if the file cannot be read */
};

struct snapshot_core {
    const char *name; /* printable */
    bool is_m_profile;
    VECTOR(struct memory_dump) dumps;
};

struct snapshot {
    char *directory;
    VECTOR(struct snapshot_core) cores; /* their indexes are the CPU numbers */
    VECTOR(struct span) mapped_files;
    VECTOR(struct buffer) port_frames;
    struct arena arena;
};

bool snapshot_is_at(const char *directory);

/* Fills `input`, which points into the snapshot. Release both even after an error. */
struct error *snapshot_read(struct snapshot *snapshot, const char *directory,
                            struct trace_input *input);
void snapshot_release(struct snapshot *snapshot);

/* The owners of its code are memory dumps. */
struct trace_world snapshot_world(struct snapshot *snapshot);
