/* The features that describe the machine's layout, which -I asks for. */
#include <inttypes.h>

#include "base/cpu_list.h"
#include "base/quantity_text.h"
#include "output/header/features.h"

enum { FIRST_SCHEDSTAT_WITH_NAMES = 17 };

static uint32_t available_cpus(const struct recording *recording)
{
    struct cursor counts = recording_feature(recording, FEATURE_CPU_COUNT);
    return cursor_u32(&counts);
}

static void print_siblings(struct feature_text *text, struct buffer *out, const char *level)
{
    FEATURE_FOR_EACH (i, text)
        buffer_format(out, "# sibling %-7s : %s\n", level, feature_text_next(text));
}

/* The feature grew twice: by core and socket numbers, and then by dies. */
void print_cpu_topology(struct feature_text *text)
{
    CLEANUP(buffer_release) struct buffer threads = {0};
    struct cursor *in = &text->in;
    uint32_t cpu_count = available_cpus(text->recording);
    struct span places = {0}, die_numbers = {0};
    print_siblings(text, text->out, "sockets");
    print_siblings(text, &threads, "threads");
    if (cursor_remaining(in) >= cpu_count * UINT64_C(8))
        places = cursor_take_array(in, cpu_count, 8);
    if (places.size && cursor_remaining(in) > cpu_count * UINT64_C(4)) {
        print_siblings(text, text->out, "dies");
        die_numbers = cursor_take_array(in, cpu_count, 4);
    }
    buffer_append(text->out, threads.data, threads.size);
    if (!places.size)
        buffer_text(text->out, "# Core ID and Socket ID information is not available\n");
    struct cursor place = cursor_over(places, in->swap), die = cursor_over(die_numbers, in->swap);
    for (uint32_t cpu = 0; cursor_remaining(&place); cpu++) {
        buffer_format(text->out, "# CPU %u: Core ID %d, ", cpu, (int32_t)cursor_u32(&place));
        if (die_numbers.size)
            buffer_format(text->out, "Die ID %d, ", (int32_t)cursor_u32(&die));
        buffer_format(text->out, "Socket ID %d\n", (int32_t)cursor_u32(&place));
    }
}

void print_numa_topology(struct feature_text *text)
{
    FEATURE_FOR_EACH (i, text) {
        uint32_t node = cursor_u32(&text->in);
        uint64_t total = cursor_u64(&text->in), unused = cursor_u64(&text->in);
        buffer_format(text->out,
                      "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB\n"
                      "# node%u cpu list : %s\n",
                      node, total, unused, node, feature_text_next(text));
    }
}

void print_caches(struct feature_text *text)
{
    cursor_skip(&text->in, sizeof(uint32_t)); /* version */
    buffer_text(text->out, "# CPU cache info:\n");
    FEATURE_FOR_EACH (i, text) {
        uint32_t level = cursor_u32(&text->in);
        cursor_skip(&text->in, 3 * sizeof(uint32_t)); /* line size, sets, ways */
        const char *type = feature_text_next(text), *size = feature_text_next(text);
        buffer_format(text->out, "#  L%u %-15s %8s [%s]\n", level, type, size,
                      feature_text_next(text));
    }
}

static void read_bitmap(struct cursor *in, cpu_list *members)
{
    uint64_t bit_count = cursor_u64(in);
    for (uint64_t first = 0; first < bit_count && !in->failed; first += 64)
        for (uint64_t word = cursor_u64(in); word; word &= word - 1)
            vector_push(members, (int)(first + (unsigned)__builtin_ctzll(word)));
}

void print_memory_topology(struct feature_text *text)
{
    cursor_skip(&text->in, sizeof(uint64_t)); /* version */
    uint64_t block_size = cursor_u64(&text->in), count = cursor_u64(&text->in);
    buffer_format(text->out, "# memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):\n", count,
                  block_size);
    for (; count && !text->in.failed; count--) {
        AUTO_VECTOR cpu_list blocks = {0};
        buffer_format(text->out, "#  %3" PRIu64 " [", cursor_u64(&text->in));
        cursor_skip(&text->in, sizeof(uint64_t)); /* the bitmap's size, which it repeats */
        read_bitmap(&text->in, &blocks);
        size_text(text->out, blocks.count * block_size);
        buffer_text(text->out, "]: ");
        cpu_list_format(&blocks, text->out);
        buffer_char(text->out, '\n');
    }
}

void print_hybrid_topology(struct feature_text *text)
{
    buffer_text(text->out, "# hybrid cpu system:\n");
    FEATURE_FOR_EACH (i, text) {
        const char *pmu = feature_text_next(text);
        buffer_format(text->out, "# %s cpu list : %s\n", pmu, feature_text_next(text));
    }
}

void print_scheduler_domains(struct feature_text *text)
{
    uint32_t version = cursor_u32(&text->in);
    buffer_format(text->out, "# schedstat version\t: %u\n# Maximum sched domains\t: %u\n", version,
                  cursor_u32(&text->in));
    while (cursor_remaining(&text->in) >= 2 * sizeof(uint32_t)) {
        buffer_format(text->out, "# cpu\t\t: %u\n", cursor_u32(&text->in));
        struct cursor count = text->in;
        buffer_format(text->out, "# nr_domains\t: %u\n", cursor_u32(&count));
        FEATURE_FOR_EACH (i, text) {
            buffer_format(text->out, "# Domain\t\t: %u\n", cursor_u32(&text->in));
            if (version >= FIRST_SCHEDSTAT_WITH_NAMES)
                buffer_format(text->out, "# Domain name      : %s\n", feature_text_next(text));
            buffer_format(text->out, "# Domain cpu map   : %s\n", feature_text_next(text));
            buffer_format(text->out, "# Domain cpu list  : %s\n", feature_text_next(text));
        }
    }
}
