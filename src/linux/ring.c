#include "linux/ring.h"

#include <unistd.h>

#include "base/number.h"
#include "base/vector.h"

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int ring_map(struct ring *ring, const struct kernel *kernel, int fd, size_t size, bool overwrites)
{
    void *memory;
    /* It is a read-only mapping that tells the kernel to overwrite. */
    int result =
        kernel->operations->map(kernel->context, fd, 0, page_size() + size, !overwrites, &memory);
    if (result == 0)
        *ring =
            (struct ring){kernel, fd, memory, {(uint8_t *)memory + page_size(), size, overwrites}};
    return -result;
}

int ring_map_aux(struct ring *ring, size_t size, bool overwrites)
{
    void *memory;
    size_t offset = page_size() + ring->records.size;
    ring->header->aux_offset = offset;
    ring->header->aux_size = size;
    int result = ring->kernel->operations->map(ring->kernel->context, ring->fd, offset, size,
                                               !overwrites, &memory);
    if (result == 0)
        ring->aux = (struct ring_area){memory, size, overwrites};
    return -result;
}

void ring_unmap(struct ring *ring)
{
    const struct kernel *kernel = ring->kernel;
    if (ring->aux.bytes)
        kernel->operations->unmap(kernel->context, ring->aux.bytes, ring->aux.size);
    if (ring->header)
        kernel->operations->unmap(kernel->context, ring->header, page_size() + ring->records.size);
    *ring = (struct ring){0};
}

static void copy_out(const struct ring_area *area, uint64_t position, size_t size,
                     struct buffer *out)
{
    size_t start = position & (area->size - 1), first = MIN(size, area->size - start);
    buffer_append(out, area->bytes + start, first);
    buffer_append(out, area->bytes, size - first);
}

/* Records are aligned, so a header never wraps. */
static size_t record_size_at(const struct ring_area *area, uint64_t position)
{
    const uint8_t *header = area->bytes + (position & (area->size - 1));
    return load_u16(header + offsetof(struct perf_event_header, size), false);
}

void ring_begin_pass(struct ring *ring)
{
    ring->head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
}

bool ring_is_nearly_full(const struct ring *ring)
{
    return ring->head - ring->records.position + UINT16_MAX > ring->records.size;
}

struct span ring_next(struct ring *ring, struct buffer *scratch)
{
    struct ring_area *area = &ring->records;
    uint64_t position = area->position;
    if (position == ring->head)
        return (struct span){0};
    size_t size = record_size_at(area, position), start = position & (area->size - 1);
    area->position += size;
    if (LIKELY(size <= area->size - start))
        return (struct span){area->bytes + start, size};
    scratch->size = 0;
    copy_out(area, position, size, scratch);
    return (struct span){(uint8_t *)scratch->data, size};
}

void ring_release_room(struct ring *ring)
{
    __atomic_store_n(&ring->header->data_tail, ring->records.position, __ATOMIC_RELEASE);
}

/* The kernel fills such a ring downwards, so the head leads to ever older records. */
void ring_copy_overwritable(struct ring *ring, struct buffer *out)
{
    struct ring_area *area = &ring->records;
    AUTO_VECTOR VECTOR(uint64_t) starts = {0};
    kernel_control(ring->kernel, ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
    ring_begin_pass(ring);
    uint64_t available = MIN(area->position - ring->head, area->size);
    for (uint64_t used = 0; used < available;) {
        size_t size = record_size_at(area, ring->head + used);
        if (!size || size > available - used)
            break;
        vector_push(&starts, ring->head + used);
        used += size;
    }
    for (size_t i = starts.count; i--;)
        copy_out(area, starts.items[i], record_size_at(area, starts.items[i]), out);
    area->position = ring->head;
    kernel_control(ring->kernel, ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
}

bool ring_has_new_aux(const struct ring *ring)
{
    return __atomic_load_n(&ring->header->aux_head, __ATOMIC_RELAXED) != ring->aux.position;
}

uint64_t ring_copy_aux(struct ring *ring, size_t most, struct buffer *out)
{
    struct ring_area *area = &ring->aux;
    uint64_t head = __atomic_load_n(&ring->header->aux_head, __ATOMIC_ACQUIRE);
    size_t size = (size_t)MIN(head - area->position, MIN(most, area->size));
    copy_out(area, head - size, size, out);
    area->position = head;
    if (!area->overwrites)
        __atomic_store_n(&ring->header->aux_tail, head, __ATOMIC_RELEASE);
    return head - size;
}
