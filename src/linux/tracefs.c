#include "linux/tracefs.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/mount.h>

#include "base/file.h"
#include "base/log.h"
#include "linux/sysfs.h"

#define USUAL_ROOT "/sys/kernel/tracing"
#define OLD_ROOT "/sys/kernel/debug/tracing"

struct error *tracefs_find(const char **root)
{
    *root = getenv("TRACEFS_PATH");
    if (*root)
        return NULL;
    *root = USUAL_ROOT;
    if (access(USUAL_ROOT "/events", R_OK) == 0)
        return NULL;
    if (errno == EACCES)
        return error_new(USUAL_ROOT ": no permission to read tracepoints; run as root, or "
                                    "`sudo mount -o remount,mode=755 " USUAL_ROOT "`");
    if (access(OLD_ROOT "/events", R_OK) == 0) {
        *root = OLD_ROOT;
        return NULL;
    }
    if (mount("nodev", USUAL_ROOT, "tracefs", 0, NULL) != 0)
        return error_new("tracefs is not mounted; run `sudo mount -t tracefs nodev %s`", *root);
    log_verbose("mounted tracefs at " USUAL_ROOT);
    return NULL;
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
                vector_push(events, (struct tracefs_event){arena_string(arena, *system),
                                                           arena_string(arena, *name)});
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
