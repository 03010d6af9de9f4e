#include "output/rewrite/header.h"

#include "output/rewrite/samples.h"

static void drop_stack_copies(struct event_attr *attr)
{
    attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    /* sample_stack_user stays, to tell readers that the chains were unwound from copies. */
    attr->sample_regs_user = 0;
    attr->simd_predicates_user = 0;
    attr->simd_vectors_user = 0;
    attr->exclude_callchain_user = 0;
}

/* perf wants all events to agree in how their records end and their counts are read. */
static void fit_synthesized(struct event_attr *attr, const struct event_attr *first)
{
    attr->sample_type &= SYNTHESIZED_FIELDS;
    attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
    attr->branch_sample_type &= ~(uint64_t)BRANCH_SAMPLE_COUNTERS;
    attr->sample_id_all = first->sample_id_all;
    attr->read_format = first->read_format;
}

static uint64_t highest_id(const event_list *events)
{
    uint64_t highest = 0;
    VECTOR_FOR_EACH (event, events)
        VECTOR_FOR_EACH (id, &(*event)->ids)
            highest = MAX(highest, *id);
    return highest;
}

static void derive_events(struct rewritten_header *header, const event_list *input,
                          const struct rewrite_options *options)
{
    const struct event_attr *first = &input->items[0]->attr;
    uint64_t last_id = highest_id(input);
    header->adds_identifiers =
        header->replaces_trace && !(first->sample_type & PERF_SAMPLE_IDENTIFIER);
    VECTOR_FOR_EACH (original, input) {
        struct event *event = *vector_push(&header->events, NEW(struct event));
        *event = **original;
        event->ids = (__typeof__(event->ids)){0};
        VECTOR_FOR_EACH (id, &(*original)->ids)
            vector_push(&event->ids, *id);
        if (header->adds_identifiers)
            event->attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
        if (event->is_synthesized)
            fit_synthesized(&event->attr, first);
        /* --strip is for AutoFDO, whose tools print a warning for each branch that has a type. */
        if (event->is_synthesized && options->strips)
            event->attr.branch_sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_TYPE_SAVE;
        if (options->converts_callchains && (event->attr.sample_type & PERF_SAMPLE_STACK_USER))
            drop_stack_copies(&event->attr);
        if (!event->ids.count && (event->is_synthesized || header->adds_identifiers))
            vector_push(&event->ids, ++last_id);
    }
}

/* The writer makes the others afresh, or they describe how the input was stored. */
static bool is_copied(enum feature feature)
{
    return feature != FEATURE_EVENT_DESCRIPTION && feature != FEATURE_GROUP_DESCRIPTION &&
           feature != FEATURE_BUILD_ID && feature != FEATURE_AUXTRACE &&
           feature != FEATURE_COMPRESSED && feature != FEATURE_DIRECTORY_FORMAT &&
           feature != FEATURE_UNFINISHED;
}

struct error *rewritten_header_build(struct rewritten_header *header, const struct session *session,
                                     const struct rewrite_options *options, struct writer *writer)
{
    const struct recording *recording = session->recording;
    bool has_stack_copies = false, has_trace = session->totals.records[RECORD_AUXTRACE_INFO];
    VECTOR_FOR_EACH (event, &recording->events) {
        uint64_t type = (*event)->attr.sample_type;
        has_stack_copies |= (type & PERF_SAMPLE_STACK_USER) != 0;
        header->replaces_trace |= (*event)->is_synthesized;
        header->has_timeless_samples |= (*event)->is_synthesized && !(type & PERF_SAMPLE_TIME);
        if ((*event)->is_synthesized && (type & PERF_SAMPLE_BRANCH_STACK))
            writer_feature(writer, FEATURE_BRANCH_STACK);
    }
    if (options->converts_callchains && !has_stack_copies)
        return error_new("%s: has no stack copies to convert; record it with --call-graph dwarf",
                         recording->name);
    if (!header->replaces_trace && (options->strips || (has_trace && session->options.itrace)))
        return error_new(
            "%s: --itrace makes no samples of it; that takes a CoreSight trace, and i, "
            "b, c or r",
            recording->name);
    if (header->replaces_trace && (recording->swap || HOST_IS_BIG_ENDIAN))
        return error_new("%s: --itrace writes only little-endian files, on little-endian hosts",
                         recording->name);
    derive_events(header, &recording->events, options);
    for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
        struct span body = recording->features[feature];
        if (body.data && is_copied(feature))
            buffer_append(writer_feature(writer, feature).out, body.data, body.size);
    }
    if (has_trace && !header->replaces_trace)
        writer_feature(writer, FEATURE_AUXTRACE);
    return NULL;
}

void rewritten_header_release(struct rewritten_header *header)
{
    VECTOR_FOR_EACH (event, &header->events) {
        vector_release(&(*event)->ids);
        free(*event);
    }
    vector_release(&header->events);
}
