/*
 * Everything that perch asks of the kernel's perf subsystem goes through a `struct kernel`, so that
 * a test can put a fake in its place, with hardware that the test machine lacks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "sample/attr.h"

/* Where an event counts. */
struct event_place {
    int tid;       /* -1: every thread */
    int cpu;       /* -1: every CPU */
    int group_fd;  /* -1: it leads */
    int cgroup_fd; /* -1: none */
};

/* A negative result is an errno value, negated. Descriptors are real: poll and close them. */
struct kernel_operations {
    int (*open)(void *context, const struct event_attr *attr, struct event_place place);
    int (*control)(void *context, int fd, unsigned long request, uintptr_t argument);
    long (*read)(void *context, int fd, void *data, size_t size);
    int (*map)(void *context, int fd, size_t offset, size_t size, bool writable, void **memory);
    void (*unmap)(void *context, void *memory, size_t size);
};

struct kernel {
    const struct kernel_operations *operations;
    void *context;
    const char *procfs, *sysfs; /* where they are mounted */
};

/* The running kernel. As in perf, PROC_PATH and SYSFS_PATH in the environment move the mounts. */
struct kernel kernel_of_host(void);

static inline int kernel_open(const struct kernel *kernel, const struct event_attr *attr,
                              struct event_place place)
{
    return kernel->operations->open(kernel->context, attr, place);
}

/* `request` is a PERF_EVENT_IOC_* value. */
static inline int kernel_control(const struct kernel *kernel, int fd, unsigned long request,
                                 uintptr_t argument)
{
    return kernel->operations->control(kernel->context, fd, request, argument);
}

static inline long kernel_read(const struct kernel *kernel, int fd, void *data, size_t size)
{
    return kernel->operations->read(kernel->context, fd, data, size);
}
