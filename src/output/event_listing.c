#include "output/event_listing.h"

#include "base/json.h"

enum { NAME_WIDTH = 50 };

/* Scripts pick events out by these labels. */
static const char *const labels[LISTED_KIND_COUNT] = {
    [LISTED_HARDWARE] = "Hardware event",
    [LISTED_CACHE] = "Hardware cache event",
    [LISTED_SOFTWARE] = "Software event",
    [LISTED_TOOL] = "Tool event",
    [LISTED_PMU] = "Kernel PMU event",
    [LISTED_VENDOR] = "Vendor event",
    [LISTED_SYNTAX] = "Raw event descriptor",
    [LISTED_TRACEPOINT] = "Tracepoint event",
    [LISTED_METRIC] = "Metric",
};

static void print_event(struct buffer *out, const struct listed_event *event,
                        struct listing_style style)
{
    AUTO_FREE char *names =
        event->alias ? text_format("%s OR %s", event->name, event->alias) : text_copy(event->name);
    buffer_format(out, "  %-*s [%s]", NAME_WIDTH, names, labels[event->kind]);
    bool names_pmu = event->kind <= LISTED_CACHE || event->kind == LISTED_VENDOR;
    if (event->kind == LISTED_METRIC || (names_pmu && !text_equal(event->pmu, "cpu")))
        buffer_format(out, " [%s]", event->pmu);
    buffer_char(out, '\n');
    if (style.has_descriptions && event->description)
        buffer_format(out, "       [%s]\n", event->description);
    if (style.has_encodings && event->encoding)
        buffer_format(out, "        %s\n", event->encoding);
}

void event_listing_text(struct buffer *out, const listed_event_list *events,
                        struct listing_style style)
{
    VECTOR_FOR_EACH (event, events) {
        if (event > events->items && event[-1].kind != event->kind)
            buffer_char(out, '\n');
        print_event(out, event, style);
    }
}

static void put_if_present(struct json *json, const char *key, const char *text)
{
    if (text)
        json_string(json, key, text);
}

static void put_event(struct buffer *out, const struct listed_event *event, const char *name,
                      const char *alias)
{
    bool is_metric = event->kind == LISTED_METRIC;
    struct json json = {out};
    buffer_text(out, out->data[out->size - 1] == '[' ? "\n" : ",\n");
    json_begin_object(&json, NULL);
    put_if_present(&json, is_metric ? "MetricGroup" : "Unit", event->pmu);
    json_string(&json, is_metric ? "MetricName" : "EventName", name);
    put_if_present(&json, "EventAlias", alias);
    put_if_present(&json, "EventType", is_metric ? NULL : labels[event->kind]);
    put_if_present(&json, "ScaleUnit", event->scaled_unit);
    put_if_present(&json, "BriefDescription", event->description);
    put_if_present(&json, is_metric ? "MetricExpr" : "Encoding", event->encoding);
    json_end_object(&json);
}

void event_listing_json(struct buffer *out, const listed_event_list *events)
{
    buffer_char(out, '[');
    VECTOR_FOR_EACH (event, events) {
        put_event(out, event, event->name, event->alias);
        /* As in perf, each name of a generic event has an entry. */
        if (event->alias && event->kind != LISTED_PMU)
            put_event(out, event, event->alias, event->name);
    }
    buffer_text(out, "\n]\n");
}

void event_listing_words(struct buffer *out, const listed_event_list *events)
{
    VECTOR_FOR_EACH (event, events) {
        if (event->kind == LISTED_SYNTAX)
            continue;
        buffer_format(out, "%s ", event->name);
        if (event->alias)
            buffer_format(out, "%s ", event->alias);
    }
    buffer_char(out, '\n');
}
