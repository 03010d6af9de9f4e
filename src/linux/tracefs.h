/* The kernel's tracepoints, as tracefs describes them. Read its other files with linux/sysfs.h. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

/* Where tracefs is. As in perf, TRACEFS_PATH moves it, and it is mounted if it is absent. */
struct error *tracefs_find(const char **root);

struct tracefs_event {
    const char *system, *name;
};
typedef VECTOR(struct tracefs_event) tracefs_event_list;

/* Appends the tracepoints that match the two globs, sorted. The names live in the arena. */
void tracefs_match(const char *root, const char *system_glob, const char *name_glob,
                   struct arena *arena, tracefs_event_list *events);

/* The number that goes in an attr's config. */
struct error *tracefs_event_id(const char *root, struct tracefs_event event, uint64_t *id);

/* Appends the tracepoint's `format` file unchanged. */
struct error *tracefs_event_format(const char *root, struct tracefs_event event,
                                   struct buffer *format);
