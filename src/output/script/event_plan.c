#include "output/script/writer.h"

static bool samples_page_faults(const struct event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
                                                attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                                                attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

struct event_plan event_plan_outline(const struct script *script, const struct event *event)
{
    const struct event_attr *attr = &event->attr;
    enum event_class class = event_class_of(event);
    struct event_plan plan = {true, script->fields[class], attr_samples_every_branch(attr)};
    plan.has_frames = plan.fields & FIELD_IP && attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
                      !script->options->hides_call_chains;
    plan.shows_addr =
        plan.fields & FIELD_ADDR || (plan.is_branch && attr->sample_type & PERF_SAMPLE_ADDR &&
                                     !script->options->fields.classes[class].is_given);
    plan.names_addr = plan.shows_addr && plan.fields & (FIELD_SYMBOL | FIELD_BINARY) &&
                      (plan.is_branch || samples_page_faults(attr));
    if (class != CLASS_SOFTWARE || attr->config != PERF_COUNT_SW_BPF_OUTPUT)
        plan.fields &= ~FIELD_BPF_OUTPUT;
    if (plan.fields & FIELD_TRACE && script->tracepoints)
        plan.tracepoint = tracepoints_find(script->tracepoints, attr->config);
    return plan;
}

static struct place_cache *find_cache(struct line_writer *writer, enum place_form form,
                                      field_set fields)
{
    fields &= PLACE_FIELDS;
    VECTOR_FOR_EACH (cache, &writer->place_caches)
        if ((*cache)->form == form && (*cache)->fields == fields)
            return *cache;
    struct place_cache *cache = ARENA_NEW(&writer->arena, struct place_cache);
    *cache = (struct place_cache){&writer->script->place_style, form, fields};
    vector_push(&writer->place_caches, cache);
    return cache;
}

/* brstack and brstackoff spell addresses, so they take only the binary from their cache. */
static field_set branch_end_fields(field_set fields)
{
    bool has_symbols = fields & FIELD_BRANCH_SYMBOLS && !(fields & FIELD_BRANCHES);
    return (fields & (FIELD_BINARY | FIELD_BINARY_OFFSET)) |
           (has_symbols ? FIELD_SYMBOL | FIELD_SYMBOL_OFFSET : 0);
}

const struct event_plan *line_writer_add_plan(struct line_writer *writer, const struct event *event)
{
    struct event_plan *plan = vector_at_grown(&writer->plans, event->index);
    *plan = event_plan_outline(writer->script, event);
    field_set without_line = plan->fields & ~FIELD_SOURCE_LINE;
    plan->frames = find_cache(writer, PLACE_FRAME, plan->fields);
    plan->ips = find_cache(writer, PLACE_INLINE, plan->is_branch ? without_line : plan->fields);
    plan->addrs = find_cache(writer, PLACE_INLINE, without_line);
    plan->branch_ends = find_cache(writer, PLACE_NAME, branch_end_fields(plan->fields));
    return plan;
}

void line_writer_release(struct line_writer *writer)
{
    VECTOR_FOR_EACH (cache, &writer->place_caches)
        place_cache_release(*cache);
    vector_release(&writer->place_caches);
    vector_release(&writer->plans);
    vector_release(&writer->instructions);
    head_cache_release(&writer->heads);
    thread_histories_release(&writer->history.threads);
    cgroup_paths_release(&writer->history.cgroups);
    buffer_release(&writer->disassembly);
    arena_release(&writer->arena);
}
