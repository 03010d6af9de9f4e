/* The records that stand in for a header in a pipe, or add to it in a file. */
#include "base/number.h"
#include "perfdata/header.h"
#include "perfdata/record_reader.h"
#include "perfdata/records.h"
#include "perfdata/stat_records.h"

static struct event_id *add_id(struct recording *recording, struct event *event, uint64_t id)
{
    bool added;
    struct event_id_map_entry *entry = event_id_map_insert(&recording->ids, id, &added);
    if (added) {
        entry->value = (struct event_id){event, -1, -1, -1};
        vector_push(&event->ids, id);
    }
    return &entry->value;
}

struct error *header_add_event(struct recording *recording, const struct event_attr *attr,
                               struct cursor ids)
{
    if (recording->events.count >= MOST_EVENTS)
        return error_new("has more than %d events, which is perch's limit; record fewer",
                         MOST_EVENTS);
    struct event *event = recording_add_event(recording, attr, NULL);
    while (cursor_remaining(&ids) >= sizeof(uint64_t))
        add_id(recording, event, cursor_u64(&ids));
    return NULL;
}

void header_read_event_type(struct recording *recording, struct cursor entry)
{
    uint64_t id = cursor_u64(&entry);
    const char *name = cursor_text(&entry);
    VECTOR_FOR_EACH (event, &recording->events)
        if ((*event)->attr.type == PERF_TYPE_TRACEPOINT && (*event)->attr.config == id)
            header_name_event(recording, *event, name);
}

static void read_id_index(struct recording *recording, struct cursor body)
{
    for (uint64_t left = cursor_u64(&body); left && !body.failed; left--) {
        struct event_id_map_entry *entry = event_id_map_find(&recording->ids, cursor_u64(&body));
        uint64_t index = cursor_u64(&body), cpu = cursor_u64(&body), tid = cursor_u64(&body);
        if (entry && !body.failed)
            entry->value =
                (struct event_id){entry->value.event, (int32_t)index, (int32_t)cpu, (int32_t)tid};
    }
}

static void read_simpleperf_ids(struct recording *recording, struct cursor body)
{
    for (uint64_t left = cursor_u64(&body); left && !body.failed; left--) {
        uint64_t index = cursor_u64(&body), id = cursor_u64(&body);
        if (index < recording->events.count && !body.failed)
            add_id(recording, recording->events.items[index], id);
    }
}

static void keep_kallsyms(struct recording *recording, struct cursor body)
{
    struct span text = cursor_take(&body, cursor_u32(&body));
    if (text.size)
        recording->kallsyms =
            (struct span){arena_copy(&recording->arena, text.data, text.size), text.size};
}

static void join_pieces(struct recording *recording)
{
    struct cursor record = cursor_over(buffer_bytes(&recording->pieces), recording->swap);
    uint32_t type = cursor_u32(&record);
    cursor_skip(&record, RECORD_HEADER_SIZE - sizeof type);
    if (type == SIMPLEPERF_RECORD_KERNEL_SYMBOLS)
        keep_kallsyms(recording, record);
    buffer_release(&recording->pieces);
}

static void read_event_update(struct recording *recording, struct cursor body)
{
    uint64_t kind = cursor_u64(&body);
    const struct event_id_map_entry *entry = event_id_map_find(&recording->ids, cursor_u64(&body));
    if (entry && kind == EVENT_UPDATE_NAME)
        header_name_event(recording, entry->value.event, cursor_text(&body));
}

static void keep_feature(struct recording *recording, uint64_t feature, struct span bytes)
{
    if (feature >= FEATURE_LIMIT)
        return;
    bytes.data = arena_copy(&recording->arena, bytes.data, bytes.size);
    header_set_feature(recording, (enum feature)feature, bytes);
}

static struct error *read_attr(struct recording *recording, struct cursor body)
{
    struct event_attr attr = attr_read(&body);
    if (body.failed)
        return error_new("is damaged: an event's description is cut short; record it again");
    return header_add_event(recording, &attr, body);
}

struct error *header_apply_record(struct recording *recording, const struct record *record)
{
    struct cursor body = record_body(record);
    switch (record->type) {
    case RECORD_ATTR:
        return error_prefix(read_attr(recording, body), "%s", recording->name);
    case RECORD_EVENT_TYPE:
        header_read_event_type(recording, body);
        break;
    case RECORD_TRACING_DATA:
        keep_feature(recording, FEATURE_TRACING_DATA, record->payload);
        break;
    case RECORD_BUILD_ID:
        header_add_build_id(recording, body, record->misc);
        break;
    case RECORD_ID_INDEX:
        read_id_index(recording, body);
        break;
    case RECORD_EVENT_UPDATE:
        read_event_update(recording, body);
        break;
    case RECORD_FEATURE: {
        uint64_t feature = cursor_u64(&body);
        /* A pipe's features end with an empty one, whose number grows with perf's version. */
        if (cursor_remaining(&body) || feature <= FEATURE_PMU_CAPABILITIES)
            keep_feature(recording, feature, cursor_take(&body, cursor_remaining(&body)));
        break;
    }
    case SIMPLEPERF_RECORD_KERNEL_SYMBOLS:
        keep_kallsyms(recording, body);
        break;
    case SIMPLEPERF_RECORD_PIECE:
        buffer_append(&recording->pieces, body.at, cursor_remaining(&body));
        break;
    case SIMPLEPERF_RECORD_END_OF_PIECES:
        join_pieces(recording);
        break;
    case SIMPLEPERF_RECORD_EVENT_ID:
        read_simpleperf_ids(recording, body);
        break;
    default:
        break;
    }
    return NULL;
}
