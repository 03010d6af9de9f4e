#include "perfdata/record_encoding.h"

enum { WORD = sizeof(uint64_t) };

void encode_stamped_end(struct encoder encoder, size_t start, const struct record_stamp *stamp)
{
    const struct event_attr *attr = &stamp->event->attr;
    const struct origin *origin = &stamp->origin;
    uint64_t type = attr->sample_id_all ? attr->sample_type : 0;
    if (type & PERF_SAMPLE_TID) {
        encode_u32(encoder, (uint32_t)origin->pid);
        encode_u32(encoder, (uint32_t)origin->tid);
    }
    if (type & PERF_SAMPLE_TIME)
        encode_u64(encoder, origin->time);
    if (type & PERF_SAMPLE_ID)
        encode_u64(encoder, origin->id);
    if (type & PERF_SAMPLE_STREAM_ID)
        encode_u64(encoder, origin->stream_id);
    if (type & PERF_SAMPLE_CPU) {
        encode_u32(encoder, origin->cpu);
        encode_u32(encoder, 0);
    }
    if (type & PERF_SAMPLE_IDENTIFIER)
        encode_u64(encoder, origin->id);
    encode_record_end(encoder, start);
}

void encode_mmap(struct encoder encoder, const struct mmap_record *mmap, uint16_t misc,
                 const struct record_stamp *stamp)
{
    misc &= (uint16_t)~PERF_RECORD_MISC_MMAP_BUILD_ID;
    misc |= mmap->has_build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0;
    size_t start = encode_record_begin(encoder, PERF_RECORD_MMAP2, misc);
    encode_u32(encoder, (uint32_t)mmap->pid);
    encode_u32(encoder, (uint32_t)mmap->tid);
    encode_u64(encoder, mmap->start);
    encode_u64(encoder, mmap->length);
    encode_u64(encoder, mmap->offset);
    if (mmap->has_build_id) {
        buffer_append(encoder.out, (uint8_t[4]){mmap->build_id.size}, 4);
        buffer_append(encoder.out, mmap->build_id.bytes, BUILD_ID_MOST_BYTES);
    } else {
        encode_u32(encoder, mmap->major);
        encode_u32(encoder, mmap->minor);
        encode_u64(encoder, mmap->inode);
        encode_u64(encoder, mmap->inode_generation);
    }
    encode_u32(encoder, mmap->protection);
    encode_u32(encoder, mmap->flags);
    encode_padded_text(encoder, mmap->path, WORD);
    encode_stamped_end(encoder, start, stamp);
}

void encode_comm(struct encoder encoder, const struct comm_record *comm,
                 const struct record_stamp *stamp)
{
    size_t start = encode_record_begin(encoder, PERF_RECORD_COMM,
                                       comm->is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
    encode_u32(encoder, (uint32_t)comm->pid);
    encode_u32(encoder, (uint32_t)comm->tid);
    encode_padded_text(encoder, comm->comm, WORD);
    encode_stamped_end(encoder, start, stamp);
}

void encode_existing_thread(struct encoder encoder, const struct fork_record *fork,
                            const struct record_stamp *stamp)
{
    size_t start = encode_record_begin(encoder, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);
    encode_u32(encoder, (uint32_t)fork->pid);
    encode_u32(encoder, (uint32_t)fork->parent_pid);
    encode_u32(encoder, (uint32_t)fork->tid);
    encode_u32(encoder, (uint32_t)fork->parent_tid);
    encode_u64(encoder, fork->time);
    encode_stamped_end(encoder, start, stamp);
}

void encode_ksymbol(struct encoder encoder, const struct ksymbol_record *ksymbol,
                    const struct record_stamp *stamp)
{
    size_t start = encode_record_begin(encoder, PERF_RECORD_KSYMBOL, 0);
    encode_u64(encoder, ksymbol->address);
    encode_u32(encoder, ksymbol->length);
    encode_u16(encoder, ksymbol->type);
    encode_u16(encoder, ksymbol->flags);
    encode_padded_text(encoder, ksymbol->name, WORD);
    encode_stamped_end(encoder, start, stamp);
}

void encode_build_id(struct encoder encoder, const struct recorded_build_id *build_id)
{
    enum { MISC_HAS_SIZE = 1 << 15 };
    size_t start =
        encode_record_begin(encoder, RECORD_BUILD_ID, build_id->cpu_mode | MISC_HAS_SIZE);
    encode_u32(encoder, (uint32_t)build_id->pid);
    buffer_append(encoder.out, build_id->id.bytes, BUILD_ID_MOST_BYTES);
    buffer_append(encoder.out, (uint8_t[4]){build_id->id.size}, 4);
    encode_padded_text(encoder, build_id->path, FEATURE_TEXT_ALIGNMENT);
    encode_record_end(encoder, start);
}

void encode_auxtrace(struct encoder encoder, const struct auxtrace_record *auxtrace)
{
    size_t start = encode_record_begin(encoder, RECORD_AUXTRACE, 0);
    encode_u64(encoder, auxtrace->size);
    encode_u64(encoder, auxtrace->offset);
    encode_u64(encoder, auxtrace->reference);
    encode_u32(encoder, auxtrace->index);
    encode_u32(encoder, (uint32_t)auxtrace->tid);
    encode_u32(encoder, (uint32_t)auxtrace->cpu);
    encode_record_end(encoder, start);
}
