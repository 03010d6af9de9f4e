/* The real system calls. A test program replaces this file by defining kernel_of_host itself. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "linux/kernel_interface.h"

static long result_of(long result)
{
    return result < 0 ? -errno : result;
}

static int host_open(void *context, const struct event_attr *attr, struct event_place place)
{
    /* The kernel writes its own size back when it finds the attr too large. */
    struct event_attr copy = *attr;
    bool in_cgroup = place.cgroup_fd >= 0;
    return (int)result_of(
        syscall(SYS_perf_event_open, &copy, in_cgroup ? place.cgroup_fd : place.tid, place.cpu,
                place.group_fd, PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0)));
}

static int host_control(void *context, int fd, unsigned long request, uintptr_t argument)
{
    return (int)result_of(ioctl(fd, request, argument));
}

static long host_read(void *context, int fd, void *data, size_t size)
{
    return result_of(TEMP_FAILURE_RETRY(read(fd, data, size)));
}

static int host_map(void *context, int fd, size_t offset, size_t size, bool writable, void **memory)
{
    void *mapped =
        mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, (off_t)offset);
    if (mapped == MAP_FAILED)
        return -errno;
    *memory = mapped;
    return 0;
}

static void host_unmap(void *context, void *memory, size_t size)
{
    munmap(memory, size);
}

static const char *mount_point(const char *variable, const char *usual)
{
    const char *path = getenv(variable);
    return path && *path ? path : usual;
}

struct kernel kernel_of_host(void)
{
    static const struct kernel_operations operations = {
        host_open, host_control, host_read, host_map, host_unmap,
    };
    return (struct kernel){
        .operations = &operations,
        .procfs = mount_point("PROC_PATH", "/proc"),
        .sysfs = mount_point("SYSFS_PATH", "/sys"),
    };
}
