#include "output/rewrite/rewrite.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/percent.h"
#include "object/jitdump.h"
#include "output/rewrite/build_ids.h"
#include "output/rewrite/header.h"
#include "output/rewrite/jit.h"
#include "output/rewrite/samples.h"
#include "perfdata/record_encoding.h"

struct rewrite_worker {
    _Alignas(CACHE_LINE) struct rewrite_totals totals;
    uint64_t oversized_count;
};

struct rewriter {
    struct session *session;
    const struct rewrite_options *options;
    struct writer *writer;
    struct rewritten_header header;
    struct build_id_list build_ids;
    size_t build_ids_at_start;
    struct rewrite_worker *workers;
    struct error *jit_error; /* there is one worker when this can be set */
};

static bool handles_build_ids(const struct rewrite_options *options)
{
    return options->lists_build_ids || options->puts_build_ids_in_mappings;
}

static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    struct rewriter *rewriter = context;
    TRY(rewritten_header_build(&rewriter->header, rewriter->session, rewriter->options,
                               rewriter->writer));
    /* A trace's samples have no place in the file, only a time. */
    needs->file_order = !rewriter->header.replaces_trace;
    build_id_list_take_input(&rewriter->build_ids, rewriter->session->recording);
    build_id_list_write(&rewriter->build_ids, rewriter->writer);
    rewriter->build_ids_at_start = rewriter->build_ids.entries.count;
    return writer_start(rewriter->writer, &rewriter->header.events);
}

static void rewrite_sample(void *context, struct sink_worker *sink_worker,
                           const struct sample *sample)
{
    struct rewriter *rewriter = context;
    struct rewrite_worker *worker = &rewriter->workers[sink_worker->number];
    const struct event *event = rewriter->header.events.items[sample->event->index];
    if (event->is_synthesized) {
        encode_synthesized_sample(&sink_worker->output, event, sample);
    } else if (rewriter->options->strips) {
        return;
    } else {
        struct encoder encoder = {&sink_worker->output, rewriter->session->recording->swap};
        worker->oversized_count +=
            !encode_recorded_sample(encoder, event, sample, rewriter->session->locations);
        worker->totals.stack_ends[sample->stack_end]++;
        worker->totals.overlong_stacks += sample->frame_count > MOST_CHAIN_WORDS &&
                                          sample->event->attr.sample_type & PERF_SAMPLE_STACK_USER;
    }
    worker->totals.samples++;
}

static bool is_dropped(const struct rewriter *rewriter, uint32_t type)
{
    switch (type) {
    case RECORD_ATTR:
    case RECORD_EVENT_TYPE:
    case RECORD_TRACING_DATA:
    case RECORD_BUILD_ID:
    case RECORD_FEATURE:
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
        return true;
    case RECORD_AUXTRACE_INFO:
    case RECORD_AUXTRACE:
    case PERF_RECORD_AUX:
    case PERF_RECORD_ITRACE_START:
    case RECORD_AUX_OUTPUT_HW_ID:
        return rewriter->header.replaces_trace;
    case RECORD_FINISHED_ROUND:
        /* It promises an order that added records, or a directory's files in a row, would break. */
        return rewriter->header.replaces_trace || rewriter->options->merges_jit ||
               rewriter->session->recording->features[FEATURE_DIRECTORY_FORMAT].data;
    case RECORD_CALLCHAIN_DEFERRED:
        return rewriter->options->strips;
    default:
        return false;
    }
}

static void copy_record(const struct rewriter *rewriter, struct encoder encoder,
                        const struct record *record)
{
    size_t start = encoder.out->size;
    buffer_append(encoder.out, record->bytes.data, record->bytes.size + record->payload.size);
    if (rewriter->header.adds_identifiers && record->event && record->event->attr.sample_id_all) {
        encode_u64(encoder, record->origin.id);
        encode_record_end(encoder, start);
    }
}

static bool replace_jit_mapping(struct rewriter *rewriter, struct encoder encoder,
                                const struct mmap_record *mmap, struct record_stamp stamp)
{
    struct object_store *store = rewriter->session->objects;
    struct object *object = object_store_find_jitdump(store, mmap);
    if (!object || !object_jitdump(object)->codes.count)
        return object_store_would_hide_jit_code(store, mmap);
    if (!rewriter->jit_error)
        rewriter->jit_error = jit_expand_dump(encoder, object, mmap, stamp);
    return true;
}

/* True if it has taken the record's place. */
static bool rewrite_mapping(struct rewriter *rewriter, struct sink_worker *worker,
                            const struct record *record)
{
    const struct rewrite_options *options = rewriter->options;
    struct encoder encoder = {&worker->output, record->swap};
    struct record_stamp stamp = {rewriter->header.events.items[record->event->index],
                                 record->origin};
    struct mmap_record mmap;
    if ((record->misc & PERF_RECORD_MISC_MMAP_DATA) || !record_parse_mmap(record, &mmap))
        return false;
    if (options->merges_jit && replace_jit_mapping(rewriter, encoder, &mmap, stamp))
        return true;
    if (!handles_build_ids(options))
        return false;
    const struct recorded_build_id *added;
    mmap.build_id = build_id_list_identify(&rewriter->build_ids, rewriter->session,
                                           worker->resolver, record, &mmap, &added);
    /* The reader of a pipe needs it before the samples. */
    if (added && writer_is_pipe_format(rewriter->writer))
        encode_build_id(encoder, added);
    if (!options->puts_build_ids_in_mappings || !mmap.build_id.size)
        return false;
    mmap.has_build_id = true;
    encode_mmap(encoder, &mmap, record->misc, &stamp);
    return true;
}

static void rewrite_record(void *context, struct sink_worker *worker, const struct record *record,
                           const struct task *task)
{
    struct rewriter *rewriter = context;
    bool is_mapping = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
    if (!is_dropped(rewriter, record->type) &&
        !(is_mapping && rewrite_mapping(rewriter, worker, record)))
        copy_record(rewriter, (struct encoder){&worker->output, record->swap}, record);
    /* perf holds a record with a time back for two rounds, while samples without one pass it. */
    if (rewriter->header.has_timeless_samples && record->origin.time != NO_TIME &&
        (is_mapping || record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_FORK))
        for (int round = 0; round < 2; round++)
            encode_empty_record((struct encoder){&worker->output}, RECORD_FINISHED_ROUND);
}

static struct error *write_output(void *context, const struct buffer *output)
{
    struct rewriter *rewriter = context;
    const struct rewrite_options *options = rewriter->options;
    TRY(writer_append(rewriter->writer, output->data, output->size));
    return options->after_write ? options->after_write(options->context, rewriter->writer) : NULL;
}

static struct error *finish(struct rewriter *rewriter, struct rewrite_totals *totals)
{
    const struct session *session = rewriter->session;
    uint64_t oversized_count = 0;
    *totals = (struct rewrite_totals){0};
    for (unsigned i = 0; i < session->options.jobs; i++) {
        const struct rewrite_worker *worker = &rewriter->workers[i];
        totals->samples += worker->totals.samples;
        totals->overlong_stacks += worker->totals.overlong_stacks;
        oversized_count += worker->oversized_count;
        for (size_t end = 0; end < STACK_END_COUNT; end++)
            totals->stack_ends[end] += worker->totals.stack_ends[end];
    }
    if (oversized_count)
        log_warning("%" PRIu64 " samples have grown too large for a record, and are left out",
                    oversized_count);
    build_id_list_take_input(&rewriter->build_ids, session->recording);
    if (rewriter->build_ids.entries.count > rewriter->build_ids_at_start)
        build_id_list_write(&rewriter->build_ids, rewriter->writer);
    /* A pipe cannot have told these. */
    if (session->totals.first_sample_time != NO_TIME && !rewriter->header.replaces_trace) {
        struct encoder times = writer_feature(rewriter->writer, FEATURE_SAMPLE_TIME);
        encode_u64(times, session->totals.first_sample_time);
        encode_u64(times, session->totals.last_sample_time);
    }
    return writer_finish(rewriter->writer);
}

static void rewriter_release(struct rewriter *rewriter)
{
    rewritten_header_release(&rewriter->header);
    build_id_list_release(&rewriter->build_ids);
    error_free(rewriter->jit_error);
    free(rewriter->workers);
}

struct error *rewrite_recording(struct session *session, const struct rewrite_options *options,
                                struct writer *writer, struct rewrite_totals *totals)
{
    CLEANUP(rewriter_release)
    struct rewriter rewriter = {session, options, writer,
                                .workers = NEW_ARRAY(struct rewrite_worker, session->options.jobs)};
    if (options->known_build_ids)
        TRY(build_id_list_add_known(&rewriter.build_ids, options->known_build_ids));
    struct sink sink = {
        .context = &rewriter,
        .needs = {.order = true,
                  .one_worker = handles_build_ids(options) || options->merges_jit,
                  .frames = options->converts_callchains},
        .start = start,
        .sample = rewrite_sample,
        .record = rewrite_record,
        .write = write_output,
    };
    TRY(session_run(session, &sink));
    TRY(TAKE(rewriter.jit_error));
    return finish(&rewriter, totals);
}

void rewrite_explain_cut_stacks(const struct rewrite_totals *totals)
{
    static const char *const causes[STACK_END_COUNT] = {
        [STACK_END_COPY_TOO_SMALL] = "the stack copy was too small; use --call-graph dwarf,65528",
        [STACK_END_NOT_COPIED] = "the rest was on another stack, or not in memory",
        [STACK_END_NO_UNWIND_DATA] = "code has no unwind data",
        [STACK_END_NO_BINARY] = "a binary was not found",
    };
    for (size_t end = 0; end < STACK_END_COUNT; end++) {
        double percent = percent_of(totals->stack_ends[end], totals->samples);
        if (causes[end] && percent >= 1)
            log_warning("%.0f%% of stacks are cut short because %s", percent, causes[end]);
    }
    if (totals->overlong_stacks)
        log_warning("%" PRIu64 " stacks are cut to their innermost %d frames",
                    totals->overlong_stacks, MOST_CHAIN_WORDS);
}
