#include "hwtrace/decoding.h"

#include "base/number.h"
#include "base/parallel.h"
#include "hwtrace/hidden_returns.h"

enum {
    CHUNKS_PER_JOB = 12,
    MOST_CHUNKS_FOR_JOBS = 256,
    CHUNKS_PER_STREAM = 3,
    MOST_BLOCKS = 1 << 25,
    MOST_BLOCKS_PER_BYTE = 1 << 10,
};

struct chunk_entry {
    const struct chunk *chunk;
    uint32_t stream;
    struct moment expected; /* roughly when it ran, to decode ahead in a useful order */
    struct decoded_chunk *decoded;
};

struct stream {
    VECTOR(struct chunk_entry *) entries; /* in order */
    size_t decoded_count, finished_count;
    size_t next_segment; /* in the first unfinished chunk */
    uint64_t time;
    struct moment next; /* of its next segment, or a bound below that while it is undecoded */
};

struct decoding_worker {
    _Alignas(CACHE_LINE) struct code_reader reader;
    struct buffer scratch;
};

struct decoding {
    struct decoding_options options;
    struct chunk_plan plan;
    struct block_table *table;
    struct decoding_worker *workers;
    VECTOR(struct chunk_entry) entries; /* by expected moment */
    size_t next_entry, decoded_count;
    VECTOR(struct stream) streams;
    VECTOR(struct stream *) heap;
    VECTOR(struct chunk_entry *) window, finished;
    VECTOR(struct decoded_chunk *) spares;
    size_t live_count;
};

DEFINE_HASH_MAP(stream_map, uint64_t, uint32_t, hash_u64, EQUAL_SCALARS)

static int compare_moments(struct moment a, struct moment b)
{
    return moment_is_before(b, a) - moment_is_before(a, b);
}

static int compare_by_fragment(const void *left, const void *right)
{
    const struct chunk *a = ((const struct chunk_entry *)left)->chunk;
    const struct chunk *b = ((const struct chunk_entry *)right)->chunk;
    return compare_moments(a->slice->fragment->end, b->slice->fragment->end) ?: COMPARE(a, b);
}

static int compare_by_expectation(const void *left, const void *right)
{
    const struct chunk_entry *a = left, *b = right;
    return compare_moments(a->expected, b->expected) ?: compare_by_fragment(a, b);
}

/* Spreads a fragment's chunks evenly over the time since the stream's last fragment. */
static void expect(const struct decoding *decoding, struct chunk_entry *entry,
                   struct stream *stream)
{
    const struct slice *slice = entry->chunk->slice;
    const struct trace_fragment *fragment = slice->fragment;
    entry->expected = fragment->end;
    if (decoding->options.timestamp_use == TIMESTAMPS_IGNORED)
        return;
    enum { PARTS = 1024 };
    uint64_t offset = (uint64_t)(slice->bytes.data - fragment->bytes.data);
    uint64_t elapsed =
        (fragment->end.time - stream->time) / PARTS * (offset * PARTS / fragment->bytes.size);
    entry->expected.time = MAX(stream->time + elapsed, stream->next.time);
    stream->next.time = entry->expected.time;
    if (entry->chunk->is_last)
        stream->time = fragment->end.time;
}

static void make_streams(struct decoding *decoding)
{
    VECTOR_FOR_EACH (chunk, &decoding->plan.chunks)
        vector_push(&decoding->entries, (struct chunk_entry){chunk});
    vector_sort(&decoding->entries, compare_by_fragment);
    CLEANUP(stream_map_release) struct stream_map numbers = {0};
    VECTOR_FOR_EACH (entry, &decoding->entries) {
        const struct trace_fragment *fragment = entry->chunk->slice->fragment;
        uint64_t key = fragment->is_per_thread ? UINT64_C(1) << 32 | (uint32_t)fragment->thread.tid
                                               : entry->chunk->unit->cpu;
        bool added;
        uint32_t *number = &stream_map_insert(&numbers, key, &added)->value;
        if (added)
            *number = (uint32_t)decoding->streams.count;
        entry->stream = *number;
        expect(decoding, entry, vector_at_grown(&decoding->streams, entry->stream));
    }
    vector_sort(&decoding->entries, compare_by_expectation);
    VECTOR_FOR_EACH (entry, &decoding->entries)
        vector_push(&decoding->streams.items[entry->stream].entries, entry);
    VECTOR_FOR_EACH (stream, &decoding->streams)
        stream->time = 0;
}

static struct block_table *table_for(const struct trace_input *input)
{
    uint64_t bytes = 0;
    VECTOR_FOR_EACH (fragment, &input->fragments)
        bytes += fragment->bytes.size;
    return block_table_new((size_t)MIN(bytes * MOST_BLOCKS_PER_BYTE, MOST_BLOCKS));
}

struct decoding *decoding_new(const struct decoding_options *options)
{
    struct decoding *decoding = NEW(struct decoding);
    decoding->options = *options;
    decoding->table = table_for(options->input);
    decoding->workers = NEW_ARRAY(struct decoding_worker, options->jobs);
    for (unsigned number = 0; number < options->jobs; number++)
        decoding->workers[number].reader = (struct code_reader){decoding->table, options->world};
    chunk_plan_make(&decoding->plan, options->input, options->slice_size, options->jobs);
    make_streams(decoding);
    return decoding;
}

static void free_decoded(struct decoded_chunk *decoded)
{
    if (!decoded)
        return;
    path_release(&decoded->path);
    vector_release(&decoded->earlier_branches);
    free(decoded);
}

void decoding_free(struct decoding *decoding)
{
    VECTOR_FOR_EACH (entry, &decoding->entries)
        free_decoded(entry->decoded);
    VECTOR_FOR_EACH (spare, &decoding->spares)
        free_decoded(*spare);
    VECTOR_FOR_EACH (stream, &decoding->streams)
        vector_release(&stream->entries);
    for (unsigned number = 0; number < decoding->options.jobs; number++) {
        code_reader_release(&decoding->workers[number].reader);
        buffer_release(&decoding->workers[number].scratch);
    }
    free(decoding->workers);
    vector_release(&decoding->entries);
    vector_release(&decoding->streams);
    vector_release(&decoding->heap);
    vector_release(&decoding->window);
    vector_release(&decoding->finished);
    vector_release(&decoding->spares);
    block_table_free(decoding->table);
    chunk_plan_release(&decoding->plan);
    free(decoding);
}

const struct block_table *decoding_blocks(const struct decoding *decoding)
{
    return decoding->table;
}

const struct trace_id_set *decoding_unknown_ids(const struct decoding *decoding)
{
    return &decoding->plan.unknown_ids;
}

void decoding_progress(const struct decoding *decoding, uint64_t *done, uint64_t *total)
{
    *done = decoding->decoded_count;
    *total = decoding->entries.count;
}

/* What comes before a fragment's first timestamp did not happen when the last fragment ended. */
static void backdate(struct path *path)
{
    size_t untimed =
        PARTITION_POINT(at, path->segments.count, path->segments.items[at].time == NO_TIME);
    for (size_t at = 0; at < untimed && untimed < path->segments.count; at++)
        path->segments.items[at].time = path->segments.items[untimed].time;
}

static void decode_entry(void *context, unsigned number, size_t index)
{
    struct decoding *decoding = context;
    struct decoding_worker *worker = &decoding->workers[number];
    const struct chunk_entry *entry = decoding->window.items[index];
    const struct chunk *chunk = entry->chunk;
    struct trace_origin origin = {decoding->options.input, chunk->slice->fragment, chunk->unit,
                                  decoding->options.timestamp_use};
    /* A copy, so that workers do not write to neighbouring memory. */
    struct path path = entry->decoded->path;
    struct path_builder builder;
    path_begin(&builder, &path, &worker->reader, origin);
    chunk_decode(chunk, &builder, &worker->scratch);
    hidden_returns_resolve(chunk, &builder, &worker->scratch);
    if (chunk->is_first)
        backdate(&path);
    entry->decoded->path = path;
}

static void schedule_next_of(struct decoding *decoding, struct stream *stream)
{
    struct chunk_entry *entry = stream->entries.items[stream->decoded_count++];
    entry->decoded = decoding->spares.count ? decoding->spares.items[--decoding->spares.count]
                                            : NEW(struct decoded_chunk);
    vector_push(&decoding->window, entry);
    decoding->live_count++;
    decoding->decoded_count++;
}

static bool is_starved(const struct stream *stream)
{
    return stream->finished_count == stream->decoded_count;
}

static bool is_exhausted(const struct stream *stream)
{
    return stream->finished_count == stream->entries.count;
}

/* Moves past used-up chunks and works out when the stream goes on. */
static void look_ahead(struct decoding *decoding, struct stream *stream)
{
    for (; !is_exhausted(stream); stream->finished_count++, stream->next_segment = 0) {
        struct chunk_entry *entry = stream->entries.items[stream->finished_count];
        bool is_timed = decoding->options.timestamp_use != TIMESTAMPS_IGNORED;
        stream->next = is_timed ? (struct moment){stream->time, UINT64_MAX}
                                : entry->chunk->slice->fragment->end;
        if (is_starved(stream))
            return;
        const struct path *path = &entry->decoded->path;
        if (stream->next_segment < path->segments.count) {
            uint64_t time = path->segments.items[stream->next_segment].time;
            if (time != NO_TIME)
                stream->next.time = MAX(stream->time, time);
            return;
        }
        vector_push(&decoding->finished, entry);
    }
}

static bool goes_first(const struct stream *a, const struct stream *b)
{
    return (compare_moments(a->next, b->next) ?: COMPARE(a, b)) < 0;
}

static void sift_down(struct decoding *decoding, size_t at)
{
    struct stream **heap = decoding->heap.items, *moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < decoding->heap.count; at = child) {
        child += child + 1 < decoding->heap.count && goes_first(heap[child + 1], heap[child]);
        if (!goes_first(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static void schedule_window(struct decoding *decoding)
{
    decoding->window.count = 0;
    if (decoding->heap.count && is_starved(*decoding->heap.items))
        schedule_next_of(decoding, *decoding->heap.items);
    size_t budget = MIN((size_t)decoding->options.jobs * CHUNKS_PER_JOB, MOST_CHUNKS_FOR_JOBS);
    if (decoding->options.timestamp_use != TIMESTAMPS_IGNORED) {
        budget += MIN(decoding->streams.count * CHUNKS_PER_STREAM, MOST_CHUNKS_FOR_JOBS);
        VECTOR_FOR_EACH (stream, &decoding->streams)
            if (is_starved(stream) && !is_exhausted(stream))
                schedule_next_of(decoding, stream);
    }
    for (; decoding->next_entry < decoding->entries.count && decoding->live_count < budget;
         decoding->next_entry++) {
        const struct chunk_entry *entry = &decoding->entries.items[decoding->next_entry];
        struct stream *stream = &decoding->streams.items[entry->stream];
        if (stream->decoded_count < stream->entries.count &&
            stream->entries.items[stream->decoded_count] == entry)
            schedule_next_of(decoding, stream);
    }
}

bool decoding_advance(struct decoding *decoding)
{
    VECTOR_FOR_EACH (entry, &decoding->finished)
        vector_push(&decoding->spares, TAKE((*entry)->decoded));
    decoding->live_count -= decoding->finished.count;
    decoding->finished.count = 0;
    schedule_window(decoding);
    parallel_for(decoding->options.jobs, decoding->window.count, decode_entry, decoding);

    decoding->heap.count = 0;
    VECTOR_FOR_EACH (stream, &decoding->streams) {
        look_ahead(decoding, stream);
        if (!is_exhausted(stream))
            vector_push(&decoding->heap, stream);
    }
    for (size_t at = decoding->heap.count / 2; at--;)
        sift_down(decoding, at);
    return decoding->heap.count;
}

bool decoding_next(struct decoding *decoding, struct placed_segment *placed)
{
    if (!decoding->heap.count || is_starved(*decoding->heap.items))
        return false;
    struct stream *stream = *decoding->heap.items;
    const struct chunk_entry *entry = stream->entries.items[stream->finished_count];
    *placed = (struct placed_segment){&entry->decoded->path.segments.items[stream->next_segment++],
                                      entry->decoded, entry->stream, stream->next};
    placed->segment->time = stream->time = stream->next.time;
    look_ahead(decoding, stream);
    if (is_exhausted(stream))
        *decoding->heap.items = decoding->heap.items[--decoding->heap.count];
    sift_down(decoding, 0);
    return true;
}
