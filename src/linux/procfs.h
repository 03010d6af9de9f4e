/* Processes as procfs shows them. `root` is its mount point. A process may vanish at any time. */
#pragma once

#include "base/text.h"

typedef VECTOR(int32_t) pid_list;

void pid_list_sort(pid_list *pids);

/* Both add to the list and sort it. */
void procfs_processes(const char *root, pid_list *pids);
void procfs_threads(const char *root, int32_t pid, pid_list *tids);

enum { PROCFS_COMM_SIZE = 16 };

struct procfs_thread {
    char comm[PROCFS_COMM_SIZE];
    int32_t pid, parent_pid;
    int32_t own_pid; /* as the process sees it, in its own pid namespace */
    uint32_t uid;    /* the effective one */
    bool is_zombie;
    bool has_memory; /* kernel threads and zombies have none */
};

/* False if there is no such thread. */
bool procfs_read_thread(const char *root, int32_t tid, struct procfs_thread *thread);

struct procfs_mapping {
    uint64_t start, end, offset, inode;
    uint32_t major, minor;
    uint32_t protection; /* PROT_* */
    bool is_shared;
    struct span path; /* empty for anonymous memory */
};

/* Parses a line of /proc/PID/maps. */
bool procfs_parse_mapping(struct span line, struct procfs_mapping *mapping);

/* A path to a file that the process has mapped, even in a container or deleted. free() it. */
char *procfs_mapped_file(const char *root, int32_t pid, const char *path, uint64_t start,
                         uint64_t end);

/* A number under /proc/sys/kernel, such as "perf_event_paranoid"; `otherwise` if it is absent. */
long procfs_setting(const char *root, const char *name, long otherwise);

/* Where the cgroup hierarchy that has the perf_event controller is mounted, or NULL. free() it. */
char *procfs_cgroup_mount(const char *root);
