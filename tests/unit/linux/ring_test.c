#include "linux/ring.h"

#include "base/number.h"
#include "support/test.h"

enum { RING_SIZE = 4096, WORD = sizeof(uint64_t), MOST_WORDS = 40 };

static int map_memory(void *context, int fd, size_t offset, size_t size, bool writable,
                      void **memory)
{
    *memory = NEW_ARRAY(uint64_t, size / WORD);
    return 0;
}

static void unmap_memory(void *context, void *memory, size_t size)
{
    free(memory);
}

static int accept_control(void *context, int fd, unsigned long request, uintptr_t argument)
{
    return 0;
}

static const struct kernel_operations operations = {
    .control = accept_control, .map = map_memory, .unmap = unmap_memory};
static const struct kernel kernel = {&operations};

static size_t size_of_record(uint32_t number)
{
    return (1 + number * 7 % MOST_WORDS) * WORD;
}

/* Its type and every word of its body are its number. */
static void put_record(struct ring *ring, uint64_t position, uint32_t number)
{
    struct perf_event_header header = {number, 0, (uint16_t)size_of_record(number)};
    uint64_t word = number;
    for (size_t at = 0; at < header.size; at += WORD)
        memcpy(ring->records.bytes + (position + at) % RING_SIZE, at ? (void *)&word : &header,
               WORD);
}

static void assert_record(const uint8_t *bytes, uint32_t number)
{
    assert_int_equal(load_u32(bytes, false), number);
    for (size_t at = WORD; at < size_of_record(number); at += WORD)
        assert_int_equal(load_u64(bytes + at, false), number);
}

static void records_come_whole_and_in_order(void **state)
{
    CLEANUP(ring_unmap) struct ring ring;
    CLEANUP(buffer_release) struct buffer scratch = {0};
    assert_int_equal(ring_map(&ring, &kernel, 0, RING_SIZE, false), 0);
    struct perf_event_mmap_page *page = ring.header;
    uint64_t seed = 1;
    for (uint32_t written = 0, read = 0; written < 5000;) {
        for (uint64_t left = test_random(&seed) % 40;
             left-- && page->data_head - page->data_tail + size_of_record(written) <= RING_SIZE;) {
            put_record(&ring, page->data_head, written);
            page->data_head += size_of_record(written++);
        }
        ring_begin_pass(&ring);
        for (struct span record; (record = ring_next(&ring, &scratch)).size; read++) {
            assert_int_equal(record.size, size_of_record(read));
            assert_record(record.data, read);
        }
        ring_release_room(&ring);
        assert_int_equal(read, written);
        assert_int_equal(page->data_tail, page->data_head);
    }
    assert_true(scratch.capacity > 0);
}

static void an_overwritten_ring_gives_its_newest_records_once(void **state)
{
    CLEANUP(ring_unmap) struct ring ring;
    assert_int_equal(ring_map(&ring, &kernel, 0, RING_SIZE, true), 0);
    uint64_t seed = 2;
    for (uint32_t written = 0; written < 5000;) {
        uint32_t first = written;
        for (uint64_t left = test_random(&seed) % 60; left--; written++) {
            ring.header->data_head -= size_of_record(written);
            put_record(&ring, ring.header->data_head, written);
        }
        uint32_t oldest = written;
        size_t size = 0;
        while (oldest > first && size + size_of_record(oldest - 1) <= RING_SIZE)
            size += size_of_record(--oldest);
        CLEANUP(buffer_release) struct buffer out = {0};
        ring_copy_overwritable(&ring, &out);
        assert_int_equal(out.size, size);
        for (size_t at = 0; at < out.size; at += size_of_record(oldest++))
            assert_record((uint8_t *)out.data + at, oldest);
    }
}

TEST_MAIN(TEST(records_come_whole_and_in_order),
          TEST(an_overwritten_ring_gives_its_newest_records_once))
