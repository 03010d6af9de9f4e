#include "view/report/keys_trace.h"

#include "base/number.h"
#include "base/text.h"
#include "pipeline/kernel_namer.h"
#include "tracepoint/tracepoint.h"

enum { FIELD_WIDTH = 10 };

struct error *report_open_tracepoints(struct report *report)
{
    const struct recording *recording = report->session->recording;
    struct span formats = recording->features[FEATURE_TRACING_DATA];
    if (report->tracepoints || !formats.data)
        return NULL;
    report->resolver = report->resolver ?: resolver_new(report->session);
    return error_prefix(tracepoints_open(formats, &report->tracepoints), "%s", recording->name);
}

static const struct tracepoint *tracepoint_of(const struct report *report,
                                              const struct event *event)
{
    if (!report->tracepoints || event->attr.type != PERF_TYPE_TRACEPOINT)
        return NULL;
    return tracepoints_find(report->tracepoints, event->attr.config);
}

static struct span raw_of(const struct key_input *input)
{
    return (struct span){input->context->raw, input->context->raw_size};
}

static void print_on_one_line(const struct key_input *input, const struct tracepoint *tracepoint,
                              struct buffer *text)
{
    const struct session *session = input->report->session;
    struct task idle = timeline_find(session->timeline, (struct thread_id){0}, LAST_MOMENT).task;
    struct kernel_lookup lookup = {input->report->resolver, session->locations, &idle};
    tracepoint_print(tracepoint, raw_of(input), &(struct kernel_namer){kernel_lookup_name, &lookup},
                     text);
    for (size_t i = 0; i < text->size; i++) {
        if (text->data[i] == '\n' || text->data[i] == '\t')
            text->data[i] = ' ';
    }
}

static void describe_trace(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct tracepoint *tracepoint = tracepoint_of(input->report, input->context->event);
    if (!tracepoint) {
        buffer_text(text, "N/A");
    } else if (!input->report->options.raw_trace) {
        print_on_one_line(input, tracepoint, text);
    } else {
        for (size_t i = 0; i < tracepoint_field_count(tracepoint); i++) {
            buffer_format(text, " %s=", tracepoint_field_name(tracepoint, i));
            tracepoint_print_field(tracepoint, i, raw_of(input), text);
        }
    }
}

/* Keeps only the value of "name=value" in the text, if the format printed the field that way. */
static bool keep_named_value(struct buffer *text, const char *name)
{
    const char *line = buffer_string(text);
    size_t length = strlen(name);
    for (const char *at = line; length && (at = strstr(at, name)); at++) {
        if ((at == line || at[-1] == ' ') && at[length] == '=') {
            text->size = strcspn(at + length + 1, " ");
            memmove(text->data, at + length + 1, text->size);
            return true;
        }
    }
    text->size = 0;
    return false;
}

static void describe_field(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct report_column *column = input->column;
    const struct tracepoint *tracepoint = tracepoint_of(input->report, input->context->event);
    if (!tracepoint || column->trace_field >= tracepoint_field_count(tracepoint) ||
        !text_equal(tracepoint_field_name(tracepoint, column->trace_field), column->header))
        return;
    bool is_raw = column->key->index;
    if (!is_raw)
        print_on_one_line(input, tracepoint, text);
    if (is_raw || !keep_named_value(text, column->header))
        tracepoint_print_field(tracepoint, column->trace_field, raw_of(input), text);
    uint64_t number;
    cell->rank = number_parse(buffer_string(text), &number) ? number : UINT64_MAX;
}

const struct report_key trace_keys[] = {
    {"trace", "Trace output", KEY_OF_CONTEXT, describe_trace, PROFILE_RAW, .is_ragged = true},
    {0},
};

/* By whether the value is raw. */
static const struct report_key field_keys[] = {
    {"", "", KEY_OF_CONTEXT, describe_field, PROFILE_RAW, FIELD_WIDTH, 0, .is_right_aligned = true},
    {"", "", KEY_OF_CONTEXT, describe_field, PROFILE_RAW, FIELD_WIDTH, 1, .is_right_aligned = true},
};

static bool is_event_meant(const struct event *event, const char *name)
{
    uint64_t number;
    if (name[0] == '%')
        return number_parse(name + 1, &number) && number == event->index + 1;
    return strstr(event->name, name);
}

bool report_find_trace_fields(struct report *report, const struct event *event, const char *word,
                              column_list *columns)
{
    bool has_suffix = text_ends_with(word, "/raw");
    AUTO_FREE char *copy = text_copy_part(word, strlen(word) - has_suffix * strlen("/raw"));
    char *dot = strchr(copy, '.');
    if (dot)
        *dot = '\0';
    const char *event_name = dot ? copy : "", *field = dot ? dot + 1 : copy;
    bool is_every_field = text_equal(field, "trace_fields") || text_equal(field, "*");
    const struct report_key *key = &field_keys[has_suffix || report->options.raw_trace];

    bool is_known = false;
    VECTOR_FOR_EACH (other, &report->session->recording->events) {
        const struct tracepoint *tracepoint = tracepoint_of(report, *other);
        if (!tracepoint || !is_event_meant(*other, event_name))
            continue;
        for (unsigned i = 0; i < tracepoint_field_count(tracepoint); i++) {
            const char *name = tracepoint_field_name(tracepoint, i);
            if (!is_every_field && !text_equal(name, field))
                continue;
            is_known = true;
            if (*other == event)
                vector_push(columns, (struct report_column){
                                         .key = key,
                                         .name = arena_format(&report->arena, "trace.%s", name),
                                         .header = name,
                                         .trace_field = i});
        }
    }
    return is_known;
}
