/* speedscope's own format: a sampled profile for each thread, in time order. */
#include "base/json.h"
#include "base/text.h"
#include "output/export/formats.h"

static void write_frames(struct json *json, const struct stack_set *set)
{
    json_begin_object(json, "shared");
    json_begin_array(json, "frames");
    VECTOR_FOR_EACH (function, &set->functions) {
        json_begin_object(json, NULL);
        json_string(json, "name", function->name);
        json_string(json, "file", function->file ?: set->binaries.items[function->binary].name);
        if (function->line)
            json_unsigned(json, "line", function->line);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

typedef VECTOR(struct stack_sample) sample_list;

/* A run of samples with one stack becomes one. Returns the sum of all periods. */
static uint64_t join_samples(const struct stack_thread *thread, uint32_t event, sample_list *runs)
{
    uint64_t total = 0;
    runs->count = 0;
    VECTOR_FOR_EACH (sample, &thread->samples) {
        if (sample->event != event)
            continue;
        if (runs->count && vector_last(runs)->node == sample->node)
            vector_last(runs)->period += sample->period;
        else
            vector_push(runs, *sample);
        total += sample->period;
    }
    return total;
}

static void write_runs(struct export_stream *out, struct json *json, const struct stack_set *set,
                       const sample_list *runs)
{
    AUTO_VECTOR stack_path path = {0};
    json_begin_array(json, "samples");
    VECTOR_FOR_EACH (run, runs) {
        stack_path_move(&path, set, run->node);
        json_begin_array(json, NULL);
        VECTOR_FOR_EACH (node, &path)
            json_unsigned(json, NULL, set->nodes.items[*node].frame);
        json_end_array(json);
        export_stream_drain(out);
    }
    json_end_array(json);
    json_begin_array(json, "weights");
    VECTOR_FOR_EACH (run, runs)
        json_unsigned(json, NULL, run->period);
    json_end_array(json);
}

static void write_thread_name(struct json *json, const struct stack_set *set,
                              const struct stack_thread *thread)
{
    bool is_merged = set->inputs.count > 1;
    AUTO_FREE char *name = text_format("%s (%d/%d)%s%s", thread->comm, thread->pid, thread->tid,
                                       is_merged ? " in " : "",
                                       is_merged ? set->inputs.items[thread->input].name : "");
    json_string(json, "name", name);
}

void speedscope_write(struct export_stream *out, const struct stack_set *set, uint32_t event)
{
    struct json json = {&out->bytes};
    CLEANUP(buffer_release) struct buffer title = {0};
    export_title(&title, set);
    json_begin_object(&json, NULL);
    json_string(&json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(&json, "exporter", "perch");
    json_string(&json, "name", buffer_string(&title));
    write_frames(&json, set);

    AUTO_VECTOR sample_list runs = {0};
    uint64_t count = 0, heaviest = 0, heaviest_total = 0;
    json_begin_array(&json, "profiles");
    VECTOR_FOR_EACH (thread, &set->threads) {
        uint64_t total = join_samples(thread, event, &runs);
        if (!runs.count)
            continue;
        if (total > heaviest_total) {
            heaviest = count;
            heaviest_total = total;
        }
        count++;
        json_begin_object(&json, NULL);
        json_string(&json, "type", "sampled");
        write_thread_name(&json, set, thread);
        json_string(&json, "unit",
                    set->events.items[event].counts_nanoseconds ? "nanoseconds" : "none");
        json_unsigned(&json, "startValue", 0);
        json_unsigned(&json, "endValue", total);
        write_runs(out, &json, set, &runs);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_unsigned(&json, "activeProfileIndex", heaviest);
    json_end_object(&json);
    buffer_char(&out->bytes, '\n');
}
