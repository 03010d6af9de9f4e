/* The life of one file of a recording. Only --switch-output makes more than one. */
#include "capture/host_features.h"
#include "capture/record/kcore.h"
#include "capture/record/preamble.h"
#include "object/cache.h"

static struct error *open_destination(struct recorder *recorder)
{
    const struct recorder_output *output = &recorder->options.output;
    struct destination *destination = &recorder->destination;
    destination_release(destination);
    if (output->path)
        TRY(destination_open(destination, output->path, output->has_kcore));
    else
        destination_borrow_pipe(destination, output->pipe_fd);
    if (destination->is_pipe_format && output->has_stamped_name)
        return error_new("--switch-output and --timestamp-filename need a file, not a pipe");
    return NULL;
}

static struct error *add_features(struct recorder *recorder, struct writer *writer)
{
    struct event_selection *selection = recorder->selection;
    const struct event_attr *first = &selection->events.items[0].attr;
    host_features_add(writer, recorder->kernel, &selection->catalog,
                      recorder->options.command_line);
    if (first->use_clockid)
        host_features_add_clock(writer, first->clockid);
    if (recorder->trace)
        writer_feature(writer, FEATURE_AUXTRACE);
    VECTOR_FOR_EACH (event, &selection->events)
        if (attr_has_recent_branches(&event->attr))
            writer_feature(writer, FEATURE_BRANCH_STACK);
    return host_features_add_tracepoints(writer, selection);
}

struct error *recorder_prepare_part(struct recorder *recorder, struct buffer *preamble)
{
    struct collector *collector = &recorder->collector;
    const struct destination *destination = &recorder->destination;
    if (collector->writer)
        writer_free(TAKE(collector->writer));
    TRY(open_destination(recorder));
    collector->writer = writer_new((struct writer_options){
        .fd = destination->file.fd,
        .name = destination->path,
        .is_pipe_format = destination->is_pipe_format,
        .compression_level = (int)recorder->options.output.compression_level,
    });
    collector->totals.first_time = collector->totals.last_time = 0;
    TRY(add_features(recorder, collector->writer));
    TRY(preamble_describe_events(recorder, preamble));
    if (!recorder->options.describes_at_end)
        preamble_describe_existing(recorder, preamble);
    encode_empty_record((struct encoder){preamble}, RECORD_FINISHED_INIT);
    return NULL;
}

struct error *recorder_begin_part(struct recorder *recorder, const struct buffer *preamble)
{
    TRY(writer_start(recorder->collector.writer, &recorder->described->events));
    TRY(collector_add(&recorder->collector, preamble));
    recorder->preamble_bytes = writer_totals(recorder->collector.writer).bytes;
    return destination_publish(&recorder->destination);
}

static void save_files(struct recorder *recorder)
{
    const struct recorder_options *options = &recorder->options;
    const struct open_event *trace = recorder->trace;
    AUTO_FREE char *cache = cache_directory(options->build_id_directory);
    /* Without samples, nothing says which processes a trace is of. */
    struct saving saving = {
        .cache = options->no_build_id_cache ? NULL : cache,
        .takes_all = options->all_build_ids || trace,
        .has_kernel = options->all_build_ids || (trace && !trace->selected->attr.exclude_kernel),
    };
    used_files_save(recorder->collector.files, saving,
                    writer_feature(recorder->collector.writer, FEATURE_BUILD_ID));
}

static struct error *stamp_and_prune(struct recorder *recorder)
{
    text_list *paths = &recorder->finished_paths;
    unsigned most = recorder->options.output.most_files;
    TRY(destination_stamp(&recorder->destination));
    vector_push(paths, text_copy(recorder->destination.path));
    if (most && paths->count > most) {
        destination_remove(paths->items[0]);
        free(paths->items[0]);
        memmove(paths->items, paths->items + 1, --paths->count * sizeof(char *));
    }
    return NULL;
}

struct error *recorder_end_part(struct recorder *recorder)
{
    struct collector *collector = &recorder->collector;
    CLEANUP(buffer_release) struct buffer last = {0};
    if (recorder->options.describes_at_end)
        preamble_describe_existing(recorder, &last);
    preamble_describe_losses(recorder, &last);
    TRY(collector_add(collector, &last));
    if (!recorder->options.no_build_ids)
        save_files(recorder);
    if (collector->totals.first_time) {
        struct encoder times = writer_feature(collector->writer, FEATURE_SAMPLE_TIME);
        encode_u64(times, collector->totals.first_time);
        encode_u64(times, collector->totals.last_time);
    }
    TRY(writer_finish(collector->writer));

    struct writer_totals totals = writer_totals(collector->writer);
    recorder->result.written.bytes += totals.bytes;
    recorder->result.written.bytes_before_compression += totals.bytes_before_compression;
    recorder->result.written.bytes_after_compression += totals.bytes_after_compression;
    if (recorder->options.output.has_kcore)
        TRY(kcore_copy(recorder->kernel, recorder->destination.path));
    return recorder->options.output.has_stamped_name ? stamp_and_prune(recorder) : NULL;
}
