#include "linux/procfs.h"

#include <dirent.h>
#include <inttypes.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/number.h"
#include "linux/sysfs.h"

static int compare_pids(const void *a, const void *b)
{
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

void pid_list_sort(pid_list *pids)
{
    vector_sort(pids, compare_pids);
}

static void list_numbered(const char *path, pid_list *pids)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        uint64_t number;
        if (number_parse(entry->d_name, &number) && number <= INT32_MAX)
            vector_push(pids, (int32_t)number);
    }
    closedir(directory);
    pid_list_sort(pids);
}

void procfs_processes(const char *root, pid_list *pids)
{
    list_numbered(root, pids);
}

void procfs_threads(const char *root, int32_t pid, pid_list *tids)
{
    AUTO_FREE char *path = text_format("%s/%d/task", root, pid);
    list_numbered(path, tids);
}

/* What follows `label`, which starts with the newline before it; "" if it is absent. */
static const char *status_field(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

/* The kernel escapes newlines and backslashes in this one field. */
static void read_name(const char *status, char comm[PROCFS_COMM_SIZE])
{
    const char *at = status + strcspn(status, "\t");
    at += *at == '\t';
    for (size_t length = 0; *at && *at != '\n' && length < PROCFS_COMM_SIZE - 1; at++) {
        bool is_escape = at[0] == '\\' && (at[1] == 'n' || at[1] == '\\');
        at += is_escape;
        comm[length++] = (char)(is_escape && *at == 'n' ? '\n' : *at);
    }
}

bool procfs_read_thread(const char *root, int32_t tid, struct procfs_thread *thread)
{
    AUTO_FREE char *status = sysfs_text(root, "%d/status", tid);
    if (!status)
        return false;
    char state = *status_field(status, "\nState:\t");
    *thread = (struct procfs_thread){
        .pid = (int32_t)strtol(status_field(status, "\nTgid:"), NULL, 10),
        .parent_pid = (int32_t)strtol(status_field(status, "\nPPid:"), NULL, 10),
        .is_zombie = state == 'Z' || state == 'X',
        .has_memory = *status_field(status, "\nVmSize:") != '\0',
    };
    char *after_real_uid;
    strtoul(status_field(status, "\nUid:"), &after_real_uid, 10);
    thread->uid = (uint32_t)strtoul(after_real_uid, NULL, 10);
    thread->own_pid = thread->pid;
    for (char *at = (char *)status_field(status, "\nNStgid:"); *at == '\t';)
        thread->own_pid = (int32_t)strtol(at + 1, &at, 10);
    read_name(status, thread->comm);
    return thread->pid > 0;
}

bool procfs_parse_mapping(struct span line, struct procfs_mapping *mapping)
{
    enum { LONGEST_FIELDS = 128 };
    char fields[LONGEST_FIELDS] = "", access[5] = "";
    int length = 0;
    if (!line.size)
        return false;
    memcpy(fields, line.data, MIN(line.size, sizeof fields - 1));
    *mapping = (struct procfs_mapping){0};
    if (sscanf(fields, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
               &mapping->start, &mapping->end, access, &mapping->offset, &mapping->major,
               &mapping->minor, &mapping->inode, &length) != 7)
        return false;
    mapping->protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
                          (access[2] == 'x' ? PROT_EXEC : 0);
    mapping->is_shared = access[3] == 's';
    mapping->path = (struct span){line.data + length, line.size - (size_t)length};
    return true;
}

char *procfs_mapped_file(const char *root, int32_t pid, const char *path, uint64_t start,
                         uint64_t end)
{
    if (text_ends_with(path, " (deleted)"))
        return text_format("%s/%d/map_files/%" PRIx64 "-%" PRIx64, root, pid, start, end);
    return text_format("%s/%d/root%s", root, pid, path);
}

long procfs_setting(const char *root, const char *name, long otherwise)
{
    AUTO_FREE char *text = sysfs_text(root, "sys/kernel/%s", name);
    return text && *text ? strtol(text, NULL, 10) : otherwise;
}

char *procfs_cgroup_mount(const char *root)
{
    AUTO_FREE char *path = text_format("%s/mounts", root);
    FILE *mounts = setmntent(path, "re");
    if (!mounts)
        return NULL;
    char *found = NULL;
    for (const struct mntent *mount; (mount = getmntent(mounts));) {
        /* A version 1 hierarchy takes the controller away from the unified one. */
        bool owns_controller =
            text_equal(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event");
        if (owns_controller || (!found && text_equal(mount->mnt_type, "cgroup2"))) {
            free(found);
            found = text_copy(mount->mnt_dir);
        }
    }
    endmntent(mounts);
    return found;
}
