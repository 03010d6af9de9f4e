#include "output/export/perfetto.h"

#include "base/protobuf.h"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT,
    PACKET_INTERNED,
    PACKET_FLAGS,
    PACKET_TRACK = 60,
};
enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME };
enum { INTERNED_ID = 1, INTERNED_TEXT };
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT };
enum { TASK_PID = 1, TASK_TID, TASK_THREAD_NAME = 5, TASK_PROCESS_NAME };
enum { EVENT_CATEGORY = 3, EVENT_TYPE = 9, EVENT_NAME, EVENT_TRACK };
enum { SLICE_BEGIN = 1, SLICE_END };

enum { ONLY_SEQUENCE = 1, PID_BITS = 22, MOST_SLICE_BYTES = 48 };
#define FIRST_PROCESS_TRACK (UINT64_C(1) << 40)

static size_t begin_packet(struct perfetto *trace, unsigned flags)
{
    export_stream_drain(trace->out);
    struct buffer *out = &trace->out->bytes;
    size_t packet = protobuf_begin(out, TRACE_PACKET);
    protobuf_number(out, PACKET_SEQUENCE, ONLY_SEQUENCE);
    protobuf_number(out, PACKET_FLAGS, flags);
    return packet;
}

static void intern(struct perfetto *trace, unsigned table, uint32_t id, const char *text)
{
    struct buffer *out = &trace->out->bytes;
    size_t packet = begin_packet(trace, FLAG_NEEDS_STATE);
    size_t interned = protobuf_begin(out, PACKET_INTERNED);
    size_t entry = protobuf_begin(out, table);
    protobuf_number(out, INTERNED_ID, id);
    protobuf_text(out, INTERNED_TEXT, text);
    protobuf_end(out, entry);
    protobuf_end(out, interned);
    protobuf_end(out, packet);
}

void perfetto_start(struct perfetto *trace, struct export_stream *out)
{
    static const char *const categories[SLICE_CATEGORY_COUNT] = {
        "user", "kernel", "jit", "inlined", "exception", "off-cpu",
    };
    *trace = (struct perfetto){out};
    protobuf_end(&out->bytes, begin_packet(trace, FLAG_STATE_CLEARED));
    for (uint32_t i = 0; i < SLICE_CATEGORY_COUNT; i++)
        intern(trace, INTERNED_CATEGORY, i + 1, categories[i]);
}

void perfetto_release(struct perfetto *trace)
{
    text_pool_release(&trace->names);
}

uint32_t perfetto_name(struct perfetto *trace, const char *name)
{
    size_t known = trace->names.ids.count;
    uint32_t id;
    text_pool_intern(&trace->names, name, &id);
    if (id == known)
        intern(trace, INTERNED_NAME, id + 1, name);
    return id + 1;
}

/* Linux's ids fit in PID_BITS, so those of each recording get a range of their own. */
static uint32_t task_id(const struct perfetto *trace, int32_t id)
{
    return ((id > 0 ? (uint32_t)id : 0) + (trace->input << PID_BITS)) & INT32_MAX;
}

void perfetto_name_process(struct perfetto *trace, int32_t pid, const char *name)
{
    struct buffer *out = &trace->out->bytes;
    size_t packet = begin_packet(trace, 0);
    size_t track = protobuf_begin(out, PACKET_TRACK);
    protobuf_number(out, TRACK_ID, FIRST_PROCESS_TRACK + task_id(trace, pid));
    size_t process = protobuf_begin(out, TRACK_PROCESS);
    protobuf_number(out, TASK_PID, task_id(trace, pid));
    protobuf_text(out, TASK_PROCESS_NAME, name);
    protobuf_end(out, process);
    protobuf_end(out, track);
    protobuf_end(out, packet);
}

/* A track that is named but is no thread's own. */
static uint64_t add_track(struct perfetto *trace, uint64_t parent, const char *name)
{
    struct buffer *out = &trace->out->bytes;
    size_t packet = begin_packet(trace, 0);
    size_t track = protobuf_begin(out, PACKET_TRACK);
    protobuf_number(out, TRACK_ID, ++trace->track_count);
    protobuf_text(out, TRACK_NAME, name);
    if (parent)
        protobuf_number(out, TRACK_PARENT, parent);
    protobuf_end(out, track);
    protobuf_end(out, packet);
    return trace->track_count;
}

uint64_t perfetto_add_thread(struct perfetto *trace, int32_t pid, int32_t tid, const char *name)
{
    /* Every processor has an idle thread and an unknown one, which Perfetto would take for one. */
    if (pid <= 0 || tid <= 0)
        return add_track(trace, 0, name);
    struct buffer *out = &trace->out->bytes;
    size_t packet = begin_packet(trace, 0);
    size_t track = protobuf_begin(out, PACKET_TRACK);
    protobuf_number(out, TRACK_ID, ++trace->track_count);
    size_t thread = protobuf_begin(out, TRACK_THREAD);
    protobuf_number(out, TASK_PID, task_id(trace, pid));
    protobuf_number(out, TASK_TID, task_id(trace, tid));
    protobuf_text(out, TASK_THREAD_NAME, name);
    protobuf_end(out, thread);
    protobuf_end(out, track);
    protobuf_end(out, packet);
    return trace->track_count;
}

static char *put_number(char *at, unsigned field, uint64_t value)
{
    *at = (char)(field << WIRE_TYPE_BITS | WIRE_VARINT);
    return protobuf_put_varint(at + 1, value);
}

/* Returns where the message's bytes start, after one byte for their number. */
static char *put_short_message(char *at, unsigned field)
{
    *at = (char)(field << WIRE_TYPE_BITS | WIRE_BYTES);
    return at + 2;
}

/* Slices are nearly all of a trace, so they go straight into room made once. An end has no name. */
static size_t encode_slice(char *start, uint64_t track, uint64_t time, uint32_t name,
                           enum slice_category category)
{
    char *packet = put_short_message(start, TRACE_PACKET);
    char *at = put_number(packet, PACKET_SEQUENCE, ONLY_SEQUENCE);
    at = put_number(at, PACKET_FLAGS, FLAG_NEEDS_STATE);
    char *event = put_short_message(put_number(at, PACKET_TIME, time), PACKET_EVENT);
    at = put_number(event, EVENT_TYPE, name ? SLICE_BEGIN : SLICE_END);
    at = put_number(at, EVENT_TRACK, track);
    if (name)
        at = put_number(put_number(at, EVENT_NAME, name), EVENT_CATEGORY, category + 1);
    event[-1] = (char)(at - event);
    packet[-1] = (char)(at - packet);
    return (size_t)(at - start);
}

void perfetto_begin_slice(struct perfetto *trace, uint64_t track, uint64_t time, uint32_t name,
                          enum slice_category category)
{
    export_stream_drain(trace->out);
    struct buffer *out = &trace->out->bytes;
    char *room = buffer_room(out, MOST_SLICE_BYTES);
    out->size += encode_slice(room, track, time, name, category);
}

static void end_slices(struct perfetto *trace, uint64_t track, uint64_t time, size_t count)
{
    export_stream_drain(trace->out);
    struct buffer *out = &trace->out->bytes;
    char end[MOST_SLICE_BYTES] = {0};
    for (size_t size = encode_slice(end, track, time, 0, SLICE_USER); count--; out->size += size)
        memcpy(buffer_room(out, sizeof end), end, sizeof end);
}

void perfetto_end_slice(struct perfetto *trace, uint64_t track, uint64_t time)
{
    end_slices(trace, track, time, 1);
}

/* `names` is by function. */
static void write_running(struct perfetto *trace, uint64_t track, const struct stack_set *set,
                          const stack_spans *spans, const uint32_t *names)
{
    AUTO_VECTOR stack_path path = {0};
    uint64_t end = 0;
    VECTOR_FOR_EACH (span, spans) {
        size_t depth = path.count;
        if (span->start > end)
            path.count = 0;
        size_t kept = stack_path_move(&path, set, span->sample->node);
        end_slices(trace, track, end, depth - kept);
        for (size_t i = kept; i < path.count; i++) {
            const struct stack_function *function = stack_function_of(set, path.items[i]);
            perfetto_begin_slice(trace, track, span->start, names[function - set->functions.items],
                                 function->is_inlined ? SLICE_INLINED
                                                      : (enum slice_category)function->kind);
        }
        end = span->end;
    }
    end_slices(trace, track, end, path.count);
}

static void write_waiting(struct perfetto *trace, uint64_t thread_track, const stack_spans *spans)
{
    uint64_t track = add_track(trace, thread_track, "off CPU");
    VECTOR_FOR_EACH (span, spans) {
        uint32_t name = perfetto_name(trace, span->is_preempted ? "Preempted" : "Waiting");
        perfetto_begin_slice(trace, track, span->start, name, SLICE_OFF_CPU);
        perfetto_end_slice(trace, track, span->end);
    }
}

void perfetto_add_samples(struct perfetto *trace, const struct stack_set *set, uint32_t event)
{
    AUTO_FREE uint32_t *names = NEW_ARRAY(uint32_t, set->functions.count);
    for (size_t i = 0; i < set->functions.count; i++)
        names[i] = perfetto_name(trace, set->functions.items[i].name);
    AUTO_FREE const char **process_names = stack_set_process_names(set);
    AUTO_VECTOR stack_spans running = {0};
    AUTO_VECTOR stack_spans waiting = {0};
    int32_t named_pid = 0;
    VECTOR_FOR_EACH (thread, &set->threads) {
        stack_thread_running(set, thread, event, &running);
        stack_thread_waiting(set, thread, &waiting);
        if (!running.count && !waiting.count)
            continue;
        if (thread->pid > named_pid)
            perfetto_name_process(trace, named_pid = thread->pid,
                                  process_names[thread - set->threads.items]);
        uint64_t track = perfetto_add_thread(trace, thread->pid, thread->tid, thread->comm);
        write_running(trace, track, set, &running, names);
        if (waiting.count)
            write_waiting(trace, track, &waiting);
    }
}
