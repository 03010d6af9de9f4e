#include "linux/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/file.h"
#include "linux/sysfs.h"

struct error *tracefs_find(const char **root)
{
    static const char *const mount_points[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    for (size_t i = 0; i < ARRAY_COUNT(mount_points); i++) {
        AUTO_FREE char *events = text_format("%s/events", mount_points[i]);
        *root = mount_points[i];
        if (access(events, R_OK) == 0)
            return NULL;
        if (errno == EACCES && i == 0)
            return error_new("%s: no permission to read tracepoints; run as root, or "
                             "`sudo mount -o remount,mode=755 %s`",
                             events, *root);
    }
    *root = NULL;
    return error_new("tracefs is not mounted; run `sudo mount -t tracefs nodev %s`",
                     mount_points[0]);
}

static bool has_id(const char *root, const char *system, const char *name)
{
    AUTO_FREE char *path = text_format("%s/events/%s/%s/id", root, system, name);
    return access(path, F_OK) == 0;
}

void tracefs_match(const char *root, const char *system_glob, const char *name_glob,
                   struct arena *arena, tracefs_event_list *events)
{
    CLEANUP(text_list_release) text_list systems = {0};
    sysfs_names(&systems, root, "events");
    VECTOR_FOR_EACH (system, &systems) {
        CLEANUP(text_list_release) text_list names = {0};
        if (fnmatch(system_glob, *system, 0) == 0)
            sysfs_names(&names, root, "events/%s", *system);
        VECTOR_FOR_EACH (name, &names) {
            if (fnmatch(name_glob, *name, 0) == 0 && has_id(root, *system, *name))
                vector_push(events, (struct tracefs_event){arena_format(arena, "%s", *system),
                                                           arena_format(arena, "%s", *name)});
        }
    }
}

struct error *tracefs_event_id(const char *root, struct tracefs_event event, uint64_t *id)
{
    if (!sysfs_number(id, root, "events/%s/%s/id", event.system, event.name))
        return error_new("%s/events/%s/%s/id: cannot read it; run as root, or "
                         "`sudo mount -o remount,mode=755 %s`",
                         root, event.system, event.name, root);
    return NULL;
}

struct error *tracefs_event_format(const char *root, struct tracefs_event event,
                                   struct buffer *format)
{
    AUTO_FREE char *path = text_format("%s/events/%s/%s/format", root, event.system, event.name);
    return file_read(path, format);
}
