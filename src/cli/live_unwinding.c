#include "cli/live_unwinding.h"

#include "base/log.h"
#include "capture/record/destination.h"
#include "output/rewrite/rewrite.h"

/* The copies never reach the disk, so they can be larger than usual. */
enum { DEFAULT_STACK_SIZE = 32768 };

struct unwinding {
    struct live_recording *live;
    struct destination destination;
    uint64_t most_bytes;
};

static struct error *after_write(void *context, struct writer *writer)
{
    struct unwinding *unwinding = context;
    if (unwinding->most_bytes && writer_totals(writer).bytes >= unwinding->most_bytes) {
        log_warning("stopping, because the recording has reached --max-size");
        recorder_stop(unwinding->live->recorder);
        unwinding->most_bytes = 0;
    }
    return destination_publish(&unwinding->destination);
}

/* One job leaves the other processors to what is being measured. */
static struct error *unwind(struct unwinding *unwinding, struct recording *recording,
                            const struct recorder_options *options, struct writer *writer,
                            struct rewrite_totals *totals)
{
    struct session_options reading = {
        .jobs = 1,
        .objects.build_id_directory = options->build_id_directory,
    };
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(session_adopt(&reading, recording, &session));
    struct rewrite_options rewrite = {
        .converts_callchains = true,
        .after_write = after_write,
        .context = unwinding,
    };
    return rewrite_recording(session, &rewrite, writer, totals);
}

static struct error *settle(struct recorder_options *options)
{
    struct recorder_output *output = &options->output;
    struct call_graph *call_graph = &options->sampling.call_graph;
    if (switching_is_set(&output->switching) || output->has_stamped_name || output->has_kcore ||
        options->describes_at_end || options->snapshots.are_on)
        return error_new("--unwind does not go with --switch-output, --timestamp-filename, "
                         "--kcore, --snapshot or --tail-synthesize; use inject "
                         "--convert-callchain afterwards");
    if (call_graph->mode != CALL_GRAPH_NONE && call_graph->mode != CALL_GRAPH_DWARF)
        return error_new("--unwind needs --call-graph dwarf");
    call_graph->mode = CALL_GRAPH_DWARF;
    call_graph->stack_size = call_graph->stack_size ?: DEFAULT_STACK_SIZE;
    *output = (struct recorder_output){0};
    return NULL;
}

static void unwinding_release(struct unwinding *unwinding)
{
    destination_release(&unwinding->destination);
}

struct error *record_unwinding(struct live_recording *live, const struct kernel *kernel,
                               const struct recorder_options *options,
                               struct event_selection *selection)
{
    struct recorder_options piped = *options;
    TRY(settle(&piped));
    CLEANUP(unwinding_release)
    struct unwinding unwinding = {live, .most_bytes = options->output.most_bytes};
    TRY(destination_open(&unwinding.destination, options->output.path, false));
    CLEANUP(writer_freep)
    struct writer *writer = writer_new((struct writer_options){
        .fd = unwinding.destination.file.fd,
        .name = unwinding.destination.path,
        .is_pipe_format = unwinding.destination.is_pipe_format,
        .compression_level = (int)options->output.compression_level,
    });
    struct recording *recording;
    struct rewrite_totals totals;
    TRY(live_recording_start(live, kernel, &piped, selection, &recording));
    TRY(unwind(&unwinding, recording, options, writer, &totals));
    TRY(live_recording_finish(live));
    rewrite_explain_cut_stacks(&totals);
    live->result.path = options->output.path;
    live->result.written = writer_totals(writer);
    return NULL;
}
