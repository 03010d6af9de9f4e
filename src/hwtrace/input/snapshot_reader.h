/* The state of reading a snapshot: its index names device files, and its metadata buffers. */
#pragma once

#include "base/text.h"
#include "hwtrace/input/ini_file.h"
#include "hwtrace/input/snapshot.h"

enum { MOST_DEVICES = 1024, MOST_BUFFERS = 256 };

struct reader {
    struct snapshot *snapshot;
    struct trace_input *input;
    ini_file index, trace;
    text_list buffers;                 /* the sections of `trace` that describe them */
    VECTOR(const char *) source_names; /* one for each unit */
    VECTOR(const char *) device_names;
};

/* snapshot.c. Names are relative to the snapshot, which keeps what is mapped. */
struct error *snapshot_read_ini(struct snapshot *snapshot, const char *name, ini_file *file);
struct error *snapshot_map_file(struct snapshot *snapshot, const char *name, struct span *bytes);

/* snapshot_devices.c */
struct error *snapshot_read_device(struct reader *reader, const char *file_name);
void snapshot_find_core(struct reader *reader, struct trace_unit *unit, const char *source);

/* snapshot_buffers.c */
struct error *snapshot_read_buffer(struct reader *reader, uint32_t number);
