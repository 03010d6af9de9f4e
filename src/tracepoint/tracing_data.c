/* The tracing data of a recording: copies of tracefs files, each after its size. */
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "tracepoint/formats.h"

#define MAGIC "\027\010\104tracing"

/* Evaluation recurses on every operator. Real formats stay below 20 KB. */
enum { MOST_FORMAT_KIB = 48 };

static void read_system(struct tracepoints *owner, struct cursor *in)
{
    for (uint32_t count = cursor_u32(in); count && !in->failed; count--) {
        struct span text = cursor_take(in, cursor_u64(in));
        if (text.size > MOST_FORMAT_KIB << 10) {
            log_warning("a tracepoint's format is larger than %d KiB, so its fields are not shown",
                        MOST_FORMAT_KIB);
            continue;
        }
        const struct tracepoint *tracepoint = text.size ? format_file_parse(owner, text) : NULL;
        if (tracepoint)
            tracepoint_map_insert(&owner->by_id, tracepoint->id, NULL)->value = tracepoint;
    }
}

/* A line is: 0xffffffff81000000 : "text". */
static void add_kernel_string(struct tracepoints *owner, struct span line)
{
    char *rest, *copy = arena_text(&owner->arena, (const char *)line.data, line.size);
    uint64_t address = strtoull(copy, &rest, 16);
    char *first_quote = strchr(rest, '"'), *last_quote = strrchr(rest, '"');
    if (first_quote == last_quote)
        return;
    *last_quote = '\0';
    if (text_ends_with(first_quote, "\\n"))
        last_quote[-2] = '\0';
    kernel_string_map_insert(&owner->strings, address, NULL)->value = first_quote + 1;
}

static void read_preamble(struct tracepoints *owner, struct cursor *in)
{
    struct span magic = cursor_take(in, strlen(MAGIC));
    if (in->failed || memcmp(magic.data, MAGIC, magic.size) != 0)
        cursor_fail(in);
    cursor_text(in); /* version */
    bool is_big_endian = cursor_u8(in);
    in->swap = owner->swap = is_big_endian != HOST_IS_BIG_ENDIAN;
    owner->long_size = cursor_u8(in) == 4 ? 4 : 8;
    cursor_skip(in, sizeof(uint32_t)); /* page size */

    /* A 32-bit perf on a 64-bit kernel states its own size; the page header has the kernel's. */
    cursor_text(in);
    struct span page_header = cursor_take(in, cursor_u64(in));
    static const char long_commit[] = "commit;\toffset:8;\tsize:8;";
    if (page_header.size &&
        memmem(page_header.data, page_header.size, long_commit, strlen(long_commit)))
        owner->long_size = 8;
    cursor_text(in);
    cursor_skip(in, cursor_u64(in)); /* the event header */
}

struct error *tracepoints_open(struct span tracing_data, struct tracepoints **tracepoints)
{
    CLEANUP(tracepoints_freep) struct tracepoints *owner = NEW(struct tracepoints);
    struct cursor in = cursor_over(tracing_data, false);
    read_preamble(owner, &in);
    read_system(owner, &in); /* ftrace's own */
    for (uint32_t count = cursor_u32(&in); count && !in.failed; count--) {
        cursor_text(&in);
        read_system(owner, &in);
    }
    cursor_skip(&in, cursor_u32(&in)); /* kallsyms, long since left empty */
    struct span strings = cursor_take(&in, cursor_u32(&in)), line;
    if (in.failed)
        return error_new("its tracepoint formats are damaged; record it again");
    while (text_next_part(&strings, '\n', &line))
        add_kernel_string(owner, line);
    *tracepoints = TAKE(owner);
    return NULL;
}

void tracepoints_free(struct tracepoints *tracepoints)
{
    tracepoint_map_release(&tracepoints->by_id);
    kernel_string_map_release(&tracepoints->strings);
    arena_release(&tracepoints->arena);
    free(tracepoints);
}

const struct tracepoint *tracepoints_find(const struct tracepoints *tracepoints, uint64_t id)
{
    const struct tracepoint_map_entry *entry = tracepoint_map_find(&tracepoints->by_id, id);
    return entry ? entry->value : NULL;
}

size_t tracepoint_field_count(const struct tracepoint *tracepoint)
{
    return tracepoint->field_count - tracepoint->shared_count;
}

const char *tracepoint_field_name(const struct tracepoint *tracepoint, size_t index)
{
    return tracepoint->fields[tracepoint->shared_count + index].name;
}
