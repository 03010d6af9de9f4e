#include "perfdata/records.h"

#include <sys/mman.h>

#include "base/number.h"
#include "perfdata/sample_parser.h"

const char *const namespace_names[NAMESPACE_COUNT] = {"net",  "uts", "ipc",   "pid",
                                                      "user", "mnt", "cgroup"};

/* Tools that write records themselves do not all leave room for the trailer, so texts may use it.
 */
static struct cursor whole_body(const struct record *record)
{
    struct cursor body = cursor_over(record->bytes, record->swap);
    cursor_skip(&body, RECORD_HEADER_SIZE);
    return body;
}

struct cursor record_body(const struct record *record)
{
    struct cursor body = whole_body(record);
    size_t trailer = record->event ? event_trailer_size(record->event) : 0;
    if (record->type != PERF_RECORD_SAMPLE && trailer <= cursor_remaining(&body))
        body.end -= trailer;
    return body;
}

static void read_file_identity(struct cursor *body, struct mmap_record *mmap)
{
    if (mmap->has_build_id) {
        size_t size = cursor_u8(body);
        cursor_skip(body, 3);
        struct span id = cursor_take(body, BUILD_ID_MOST_BYTES);
        mmap->build_id = build_id_from((struct span){id.data, MIN(id.size, size)});
    } else {
        mmap->major = cursor_u32(body);
        mmap->minor = cursor_u32(body);
        mmap->inode = cursor_u64(body);
        mmap->inode_generation = cursor_u64(body);
    }
}

bool record_parse_mmap(const struct record *record, struct mmap_record *mmap)
{
    struct cursor body = whole_body(record);
    *mmap = (struct mmap_record){0};
    mmap->pid = (int32_t)cursor_u32(&body);
    mmap->tid = (int32_t)cursor_u32(&body);
    mmap->start = cursor_u64(&body);
    mmap->length = cursor_u64(&body);
    mmap->offset = cursor_u64(&body);
    if (record->type == PERF_RECORD_MMAP2) {
        mmap->has_build_id = record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
        read_file_identity(&body, mmap);
        mmap->protection = cursor_u32(&body);
        mmap->flags = cursor_u32(&body);
    } else {
        mmap->protection = PROT_READ | (record->misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC);
    }
    mmap->path = cursor_text(&body);
    return !body.failed;
}

bool record_parse_comm(const struct record *record, struct comm_record *comm)
{
    struct cursor body = whole_body(record);
    comm->pid = (int32_t)cursor_u32(&body);
    comm->tid = (int32_t)cursor_u32(&body);
    comm->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
    comm->comm = cursor_text(&body);
    return !body.failed;
}

bool record_parse_fork(const struct record *record, struct fork_record *fork)
{
    struct cursor body = whole_body(record);
    fork->pid = (int32_t)cursor_u32(&body);
    fork->parent_pid = (int32_t)cursor_u32(&body);
    fork->tid = (int32_t)cursor_u32(&body);
    fork->parent_tid = (int32_t)cursor_u32(&body);
    fork->time = cursor_u64(&body);
    return !body.failed;
}

bool record_parse_ksymbol(const struct record *record, struct ksymbol_record *ksymbol)
{
    struct cursor body = whole_body(record);
    ksymbol->address = cursor_u64(&body);
    ksymbol->length = cursor_u32(&body);
    ksymbol->type = cursor_u16(&body);
    ksymbol->flags = cursor_u16(&body);
    ksymbol->name = cursor_text(&body);
    return !body.failed;
}

bool record_parse_aux(const struct record *record, struct aux_record *aux)
{
    struct cursor body = whole_body(record);
    aux->offset = cursor_u64(&body);
    aux->size = cursor_u64(&body);
    aux->flags = cursor_u64(&body);
    return !body.failed;
}

bool record_parse_auxtrace(const struct record *record, struct auxtrace_record *auxtrace)
{
    struct cursor body = whole_body(record);
    auxtrace->size = cursor_u64(&body);
    auxtrace->offset = cursor_u64(&body);
    auxtrace->reference = cursor_u64(&body);
    auxtrace->index = cursor_u32(&body);
    auxtrace->tid = (int32_t)cursor_u32(&body);
    auxtrace->cpu = (int32_t)cursor_u32(&body);
    return !body.failed;
}

uint64_t record_lost_count(const struct record *record)
{
    struct cursor body = whole_body(record);
    if (record->type == PERF_RECORD_LOST)
        cursor_skip(&body, sizeof(uint64_t));
    return cursor_u64(&body);
}
