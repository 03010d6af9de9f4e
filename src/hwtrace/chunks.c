#include "hwtrace/chunks.h"

#include "base/number.h"
#include "base/parallel.h"
#include "hwtrace/etm3.h"
#include "hwtrace/etm4/decoder.h"
#include "hwtrace/etm4/packet.h"

/* A chunk's end is looked for in steps of this size. */
enum { READING_STEP = 2048, SLICES_PER_SURVEY = 16 };

static void survey_slices(void *context, unsigned worker, size_t index)
{
    struct chunk_plan *plan = context;
    size_t end = MIN((index + 1) * SLICES_PER_SURVEY, plan->slices.count);
    for (size_t at = index * SLICES_PER_SURVEY; at < end; at++) {
        struct slice *slice = &plan->slices.items[at];
        slice->last_id = slice->fragment->raw_unit ? -1 : frames_survey(slice->bytes, &slice->ids);
    }
}

static bool holds_source(const struct slice *slice, const struct trace_unit *unit)
{
    return slice->fragment->raw_unit || trace_id_set_contains(&slice->ids, unit->trace_id);
}

static bool can_be_cut(const struct trace_unit *unit)
{
    return !trace_unit_is_before_etm4(unit) && etm4_can_be_cut(unit);
}

static void plan_source(struct chunk_plan *plan, const struct slice *slices, size_t count,
                        const struct trace_unit *unit)
{
    size_t first = plan->chunks.count;
    for (const struct slice *slice = slices; slice < slices + count; slice++) {
        bool is_first = plan->chunks.count == first;
        if (holds_source(slice, unit) && (is_first || can_be_cut(unit)))
            vector_push(&plan->chunks, (struct chunk){slice, unit, is_first});
    }
    vector_last(&plan->chunks)->is_last = true;
}

static void plan_fragment(struct chunk_plan *plan, const struct trace_input *input,
                          struct slice *slices, size_t count)
{
    const struct trace_fragment *fragment = slices->fragment;
    if (fragment->raw_unit) {
        plan_source(plan, slices, count, fragment->raw_unit);
        return;
    }
    struct trace_id_set present = {0};
    int id = 0;
    for (struct slice *slice = slices; slice < slices + count; slice++) {
        slice->first_id = id;
        trace_id_set_add(&slice->ids, (unsigned)id);
        id = slice->last_id < 0 ? id : slice->last_id;
        for (size_t word = 0; word < ARRAY_COUNT(present.bits); word++)
            present.bits[word] |= slice->ids.bits[word];
    }
    for (unsigned source = 1; source < TRACE_ID_LIMIT; source++) {
        if (!trace_id_set_contains(&present, source))
            continue;
        const struct trace_unit *unit = trace_input_find_unit(input, fragment, source);
        if (unit)
            plan_source(plan, slices, count, unit);
        else
            trace_id_set_add(&plan->unknown_ids, source);
    }
}

void chunk_plan_make(struct chunk_plan *plan, const struct trace_input *input, size_t slice_size,
                     unsigned jobs)
{
    VECTOR_FOR_EACH (fragment, &input->fragments) {
        struct cursor rest = cursor_over(fragment->bytes, false);
        while (cursor_remaining(&rest))
            vector_push(&plan->slices,
                        (struct slice){fragment, cursor_take(&rest, MIN(cursor_remaining(&rest),
                                                                        slice_size))});
    }
    parallel_for(jobs, (plan->slices.count + SLICES_PER_SURVEY - 1) / SLICES_PER_SURVEY,
                 survey_slices, plan);
    for (size_t first = 0, end = 0; first < plan->slices.count; first = end) {
        struct slice *slices = plan->slices.items;
        while (end < plan->slices.count && slices[end].fragment == slices[first].fragment)
            end++;
        plan_fragment(plan, input, slices + first, end - first);
    }
}

void chunk_plan_release(struct chunk_plan *plan)
{
    vector_release(&plan->slices);
    vector_release(&plan->chunks);
}

/* One source's bytes from the start of a slice on, read no further than they are needed. */
struct source_reader {
    const struct trace_unit *unit;
    const struct slice *slice;
    size_t slice_offset;
    unsigned id;
    struct buffer *scratch;
    struct span bytes;
};

/* False at the end of the fragment. */
static bool read_more(struct source_reader *reader, size_t most)
{
    const struct trace_fragment *fragment = reader->slice->fragment;
    const uint8_t *end = fragment->bytes.data + fragment->bytes.size;
    while (reader->slice_offset == reader->slice->bytes.size ||
           !holds_source(reader->slice, reader->unit)) {
        if (reader->slice->bytes.data + reader->slice->bytes.size == end)
            return false;
        reader->slice++;
        reader->slice_offset = 0;
        reader->id = (unsigned)reader->slice->first_id;
    }
    struct span more = {reader->slice->bytes.data + reader->slice_offset,
                        MIN(reader->slice->bytes.size - reader->slice_offset, most)};
    reader->slice_offset += more.size;
    if (fragment->raw_unit) {
        reader->bytes.size += more.size;
    } else {
        reader->id = frames_extract(more, reader->id, reader->unit->trace_id, reader->scratch);
        reader->bytes = buffer_bytes(reader->scratch);
    }
    return true;
}

static void read_up_to(struct source_reader *reader, size_t size)
{
    while (reader->bytes.size < size && read_more(reader, READING_STEP)) {
    }
}

/* Finds the first join whose alignment packet starts in [from, limit). Returns 0 if there is none.
 */
static size_t find_join(struct source_reader *reader, size_t from, size_t limit, size_t *alignment)
{
    while (from < limit) {
        size_t horizon = MIN(from + READING_STEP, limit);
        read_up_to(reader, horizon + ETM4_ALIGNMENT_SIZE);
        if (from >= reader->bytes.size)
            break;
        struct span known = {reader->bytes.data,
                             MIN(reader->bytes.size, horizon + ETM4_ALIGNMENT_SIZE)};
        *alignment = etm4_find_alignment(known, from);
        if (*alignment >= MIN(horizon, known.size)) {
            from = horizon;
            continue;
        }
        read_up_to(reader, *alignment + ETM4_JOIN_REACH);
        size_t join = etm4_find_join(reader->unit, reader->bytes, *alignment);
        if (join)
            return join;
        from = *alignment + ETM4_ALIGNMENT_SIZE;
    }
    return 0;
}

static void decode_between_joins(const struct chunk *chunk, struct source_reader *reader,
                                 struct path_builder *builder)
{
    size_t own_size = reader->bytes.size, start = 0, join = 0, ignored;
    if (!chunk->is_first && !(join = find_join(reader, 0, own_size, &start)))
        return;
    size_t end = find_join(reader, own_size, SIZE_MAX, &ignored);
    end = end ? end : reader->bytes.size;
    etm4_decode(builder, (struct span){reader->bytes.data + start, end - start}, join - start);
}

void chunk_decode(const struct chunk *chunk, struct path_builder *builder, struct buffer *scratch)
{
    const struct slice *slice = chunk->slice;
    struct source_reader reader = {chunk->unit, slice, .id = (unsigned)slice->first_id,
                                   .scratch = scratch, .bytes = {slice->bytes.data, 0}};
    scratch->size = 0;
    read_more(&reader, SIZE_MAX);
    if (can_be_cut(chunk->unit)) {
        decode_between_joins(chunk, &reader, builder);
    } else {
        read_up_to(&reader, SIZE_MAX);
        if (trace_unit_is_before_etm4(chunk->unit))
            etm3_decode(builder, reader.bytes);
        else
            etm4_decode(builder, reader.bytes, 0);
    }
    if (chunk->is_last)
        path_break(builder, slice->fragment->is_truncated ? PROBLEM_TRUNCATED : PROBLEM_NONE, 0);
    path_end(builder);
}
