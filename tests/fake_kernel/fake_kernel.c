/*
 * Stands in for the kernel's perf subsystem in the program perch-fake-kernel. The directory in
 * $FAKE_KERNEL, which tests/harness/fake_kernel.py makes, holds:
 *
 *     proc/, sys/   the two file systems
 *     machine       what uname says
 *     refusals      lines of "ERRNO OFFSET MASK": refuse an attr whose word at OFFSET meets MASK
 *     lock_limit    how many bytes may be mapped at a time
 *     replay        steps (struct step and its bytes) that a thread feeds to the rings
 *     done          a FIFO that is opened and closed after the last step
 *     log           written here: the events that were opened, switched or given a filter
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/lock.h"
#include "base/number.h"
#include "linux/kernel_interface.h"
#include "linux/sysfs.h"

enum { MOST_CPUS = 8, MOST_FDS = 1024, IDS_FOR_EACH_TYPE = 1000, NAP_MICROSECONDS = 200 };

struct step {
    uint32_t cpu, is_aux;
    uint64_t size;
};

struct fake_ring {
    struct perf_event_mmap_page *header;
    uint8_t *records, *aux;
    bool overwrites_aux;
};

struct fake {
    const char *directory;
    struct arena arena;
    pthread_mutex_t mutex;
    struct {
        uint32_t type;
        int cpu;
    } events[MOST_FDS];
    struct fake_ring rings[MOST_CPUS]; /* an event that follows a thread uses the first */
    size_t mapped_bytes;
    bool is_feeding;
    pthread_t feeder;
};

PRINTF_LIKE(2) static void log_line(struct fake *fake, const char *format, ...)
{
    AUTO_FREE char *path = text_format("%s/log", fake->directory);
    AUTO_FREE char *line = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    dprintf(fd, "%s\n", line);
}

static int find_refusal(const struct fake *fake, const struct event_attr *attr)
{
    AUTO_FREE char *rules = sysfs_text(fake->directory, "refusals");
    for (char *at = rules; at && *at;) {
        int code = (int)strtol(at, &at, 0);
        size_t offset = strtoul(at, &at, 0);
        if (load_u64((const char *)attr + offset, false) & strtoull(at, &at, 0))
            return code;
    }
    return 0;
}

static int fake_open(void *context, const struct event_attr *attr, struct event_place place)
{
    struct fake *fake = context;
    int refusal = find_refusal(fake, attr);
    if (refusal)
        return -refusal;
    /* Always readable, so the recorder never waits for the feeder. */
    int fd = eventfd(1, EFD_CLOEXEC);
    if (fd < 0 || fd >= MOST_FDS || place.cpu >= MOST_CPUS)
        abort();
    fake->events[fd].type = attr->type;
    fake->events[fd].cpu = MAX(place.cpu, 0);
    log_line(fake, "open type=%u cpu=%d in_group=%d", attr->type, place.cpu, place.group_fd >= 0);
    return fd;
}

static int fake_control(void *context, int fd, unsigned long request, uintptr_t argument)
{
    struct fake *fake = context;
    if (request == PERF_EVENT_IOC_ID)
        *(uint64_t *)argument =
            fake->events[fd].type * IDS_FOR_EACH_TYPE + fake->events[fd].cpu + 1;
    else if (request == PERF_EVENT_IOC_SET_FILTER)
        log_line(fake, "filter %s", (const char *)argument);
    else if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
        log_line(fake, "%s type=%u", request == PERF_EVENT_IOC_ENABLE ? "enable" : "disable",
                 fake->events[fd].type);
    return 0;
}

static long fake_read(void *context, int fd, void *data, size_t size)
{
    return 0;
}

static void copy_in(uint8_t *area, size_t area_size, __u64 *head, struct span bytes)
{
    uint64_t position = __atomic_load_n(head, __ATOMIC_RELAXED);
    for (size_t i = 0; i < bytes.size; i++)
        area[(position + i) % area_size] = bytes.data[i];
    __atomic_store_n(head, position + bytes.size, __ATOMIC_RELEASE);
}

static bool has_room(const __u64 *head, const __u64 *tail, uint64_t area_size, size_t wanted)
{
    return __atomic_load_n(head, __ATOMIC_RELAXED) - __atomic_load_n(tail, __ATOMIC_ACQUIRE) +
               wanted <=
           area_size;
}

static bool try_step(struct fake *fake, struct step step, struct span bytes)
{
    LOCK_SCOPE(&fake->mutex);
    struct fake_ring *ring = &fake->rings[step.cpu];
    struct perf_event_mmap_page *header = ring->header;
    if (header && !step.is_aux &&
        has_room(&header->data_head, &header->data_tail, header->data_size, bytes.size)) {
        copy_in(ring->records, header->data_size, &header->data_head, bytes);
        return true;
    }
    if (header && step.is_aux && ring->aux &&
        (ring->overwrites_aux ||
         has_room(&header->aux_head, &header->aux_tail, header->aux_size, bytes.size))) {
        copy_in(ring->aux, header->aux_size, &header->aux_head, bytes);
        return true;
    }
    return false;
}

static void *feed(void *context)
{
    struct fake *fake = context;
    AUTO_FREE char *path = text_format("%s/replay", fake->directory);
    AUTO_FREE char *done = text_format("%s/done", fake->directory);
    CLEANUP(file_unmap) struct span replay = {0};
    error_free(file_map(path, &replay));
    for (struct cursor steps = cursor_over(replay, false); cursor_remaining(&steps);) {
        struct step step;
        memcpy(&step, cursor_take(&steps, sizeof step).data, sizeof step);
        struct span bytes = cursor_take(&steps, step.size);
        while (!try_step(fake, step, bytes))
            usleep(NAP_MICROSECONDS);
    }
    if (replay.size)
        close(open(done, O_WRONLY | O_CLOEXEC));
    return NULL;
}

static int fake_map(void *context, int fd, size_t offset, size_t size, bool writable, void **memory)
{
    struct fake *fake = context;
    struct fake_ring *ring = &fake->rings[fake->events[fd].cpu];
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t limit;
    if (sysfs_number(&limit, fake->directory, "lock_limit") && fake->mapped_bytes + size > limit)
        return -EPERM;
    if (!fake->is_feeding)
        fake->is_feeding = pthread_create(&fake->feeder, NULL, feed, fake) == 0;
    LOCK_SCOPE(&fake->mutex);
    fake->mapped_bytes += size;
    *memory = NEW_ARRAY(uint64_t, size / sizeof(uint64_t));
    if (offset) {
        ring->aux = *memory;
        ring->overwrites_aux = !writable;
    } else {
        *ring = (struct fake_ring){*memory, (uint8_t *)*memory + page_size};
        ring->header->data_size = size - page_size;
    }
    return 0;
}

static void fake_unmap(void *context, void *memory, size_t size)
{
    struct fake *fake = context;
    if (fake->is_feeding)
        pthread_join(fake->feeder, NULL);
    fake->is_feeding = false;
    fake->mapped_bytes -= size;
    free(memory);
}

int uname(struct utsname *name)
{
    AUTO_FREE char *machine = sysfs_text(getenv("FAKE_KERNEL") ?: ".", "machine");
    *name = (struct utsname){.sysname = "Linux", .nodename = "fake", .release = "6.1.0-fake"};
    snprintf(name->machine, sizeof name->machine, "%s", machine ?: "aarch64");
    return 0;
}

struct kernel kernel_of_host(void)
{
    static const struct kernel_operations operations = {
        fake_open, fake_control, fake_read, fake_map, fake_unmap,
    };
    static struct fake fake;
    fake.directory = getenv("FAKE_KERNEL") ?: ".";
    return (struct kernel){&operations, &fake, arena_format(&fake.arena, "%s/proc", fake.directory),
                           arena_format(&fake.arena, "%s/sys", fake.directory)};
}
