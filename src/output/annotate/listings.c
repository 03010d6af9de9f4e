#include "output/annotate/listings.h"

#include <stdatomic.h>

#include "base/log.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "output/annotate/listing_json.h"

struct listing_run {
    const struct listings_job *job;
    VECTOR(const struct code_function *) functions;
    struct sequencer *sequencer;
    struct buffer *pieces; /* by worker */
    atomic_bool has_stopped;
};

static void write_one(void *context, unsigned worker, size_t index)
{
    struct listing_run *run = context;
    struct buffer piece = run->pieces[worker];
    if (!run->has_stopped) {
        CLEANUP(listing_freep)
        struct listing *listing =
            listing_new(run->job->context, worker, run->functions.items[index]);
        if (run->job->text) {
            listing_write_text(listing, run->job->text, &piece);
        } else {
            buffer_text(&piece, index ? ",\n" : "[");
            listing_write_json(listing, &(struct json){&piece});
            buffer_text(&piece, index + 1 == run->functions.count ? "]\n" : "");
        }
    }
    if (!sequencer_submit(run->sequencer, index, &piece))
        run->has_stopped = true;
    run->pieces[worker] = piece;
}

/* Keeps the functions that can be listed, and appends each distinct reason why others cannot. */
static void choose_listable(struct listing_run *run, text_list *reasons)
{
    CLEANUP(text_pool_release) struct text_pool seen = {0};
    VECTOR_FOR_EACH (hot, &run->job->functions->list) {
        CLEANUP(error_freep) struct error *problem = listing_check(&hot->function);
        if (!problem) {
            vector_push(&run->functions, &hot->function);
            continue;
        }
        size_t before = seen.ids.count;
        text_pool_intern(&seen, problem->message, NULL);
        if (seen.ids.count > before)
            vector_push(reasons, TAKE(problem->message));
    }
}

struct error *listings_write(const struct listings_job *job)
{
    struct listing_run run = {job};
    CLEANUP(text_list_release) text_list reasons = {0};
    choose_listable(&run, &reasons);
    if (!run.functions.count && reasons.count) {
        for (size_t i = 0; i + 1 < reasons.count; i++)
            log_error("%s", reasons.items[i]);
        return error_new("%s", *vector_last(&reasons));
    }

    run.sequencer = sequencer_new(job->jobs, job->write, job->write_context);
    run.pieces = NEW_ARRAY(struct buffer, job->jobs);
    if (!run.functions.count && !job->text) {
        buffer_text(run.pieces, "[]\n");
        sequencer_submit(run.sequencer, 0, run.pieces);
    }
    parallel_for(job->jobs, run.functions.count, write_one, &run);
    for (unsigned worker = 0; worker < job->jobs; worker++)
        buffer_release(&run.pieces[worker]);
    free(run.pieces);
    vector_release(&run.functions);
    VECTOR_FOR_EACH (reason, &reasons)
        log_warning("%s", *reason);
    return sequencer_finish(run.sequencer);
}
