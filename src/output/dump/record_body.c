/* The records that only a dump shows. The others are in output/record_text.c. */
#include <inttypes.h>

#include "base/cpu_list.h"
#include "base/number.h"
#include "output/attr_text.h"
#include "output/dump/parts.h"
#include "output/header_text.h"
#include "output/record_text.h"
#include "perfdata/header.h"
#include "perfdata/stat_records.h"

static void put_id_index(struct buffer *out, struct cursor *body)
{
    uint64_t count = cursor_u64(body);
    buffer_format(out, " nr: %" PRIu64 "\n", count);
    for (; count && !body->failed; count--) {
        uint64_t id = cursor_u64(body), index = cursor_u64(body);
        int64_t cpu = (int64_t)cursor_u64(body), tid = (int64_t)cursor_u64(body);
        buffer_format(
            out, " ... id: %" PRIu64 "  idx: %" PRIu64 "  cpu: %" PRId64 "  tid: %" PRId64 "\n", id,
            index, cpu, tid);
    }
}

static void put_threads(struct buffer *out, struct cursor *body)
{
    enum { COMM_SIZE = 16 };
    uint64_t count = cursor_u64(body);
    buffer_format(out, " nr: %" PRIu64 " thread%s: ", count, count > 1 ? "s" : "");
    for (uint64_t i = 0; i < count && !body->failed; i++) {
        buffer_format(out, "%s%d", i ? ", " : "", (int32_t)cursor_u64(body));
        cursor_skip(body, COMM_SIZE);
    }
    buffer_char(out, '\n');
}

static void put_cpus(struct buffer *out, struct cursor *body)
{
    AUTO_VECTOR cpu_list cpus = {0};
    if (!cpu_map_read(body, &cpus))
        cursor_fail(body);
    cpu_list_format(&cpus, out);
    buffer_text(out, cpus.count ? "\n" : "-1\n");
}

static void put_stat(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct stat_record stat;
    if (!record_parse_stat(record, &stat)) {
        cursor_fail(body);
        return;
    }
    buffer_format(out,
                  "\n... id %" PRIu64 ", cpu %d, thread %u\n... value %" PRIu64 ", enabled %" PRIu64
                  ", running %" PRIu64 "\n",
                  stat.id, stat.cpu, stat.thread_index, stat.total.value, stat.total.enabled,
                  stat.total.running);
}

static void put_stat_round(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct stat_round_record round;
    if (record_parse_stat_round(record, &round))
        buffer_format(out, "\n... time %" PRIu64 ", type %s\n", round.elapsed_ns,
                      round.is_final ? "FINAL" : "INTERVAL");
    else
        cursor_fail(body);
}

static void put_event_update(struct buffer *out, struct cursor *body)
{
    uint64_t kind = cursor_u64(body);
    buffer_format(out, "\n... id:    %" PRIu64 "\n... ", cursor_u64(body));
    if (kind == EVENT_UPDATE_CPUS) {
        put_cpus(out, body);
    } else if (kind == EVENT_UPDATE_SCALE) {
        union {
            uint64_t bits;
            double value;
        } scale = {cursor_u64(body)};
        buffer_format(out, "scale: %f\n", scale.value);
    } else {
        const char *text = cursor_text(body);
        buffer_text(out, kind == EVENT_UPDATE_UNIT ? "unit:  " : "name:  ");
        buffer_printable_text(out, text);
        buffer_char(out, '\n');
    }
}

static void put_time_conversion(struct buffer *out, struct cursor *body)
{
    buffer_format(out, "\n... Time Shift      %" PRIu64 "\n", cursor_u64(body));
    buffer_format(out, "... Time Multiplier %" PRIu64 "\n", cursor_u64(body));
    buffer_format(out, "... Time Zero       %" PRIu64 "\n", cursor_u64(body));
    if (!cursor_remaining(body))
        return;
    buffer_format(out, "... Time Cycles     %" PRIu64 "\n", cursor_u64(body));
    buffer_format(out, "... Time Mask       %#" PRIx64 "\n", cursor_u64(body));
    buffer_format(out, "... Cap Time Zero   %d\n", cursor_u8(body));
    buffer_format(out, "... Cap Time Short  %d\n", cursor_u8(body));
}

static void put_trace_buffer(struct buffer *out, const struct record *record, struct cursor *body)
{
    struct auxtrace_record buffer;
    if (!record_parse_auxtrace(record, &buffer)) {
        cursor_fail(body);
        return;
    }
    buffer_format(
        out,
        " size: %#" PRIx64 "  offset: %#" PRIx64 "  ref: %#" PRIx64 "  idx: %u  tid: %d  cpu: %d\n",
        buffer.size, buffer.offset, buffer.reference, buffer.index, buffer.tid, buffer.cpu);
}

static void put_counter_reading(struct buffer *out, const struct record *record,
                                struct cursor *body)
{
    int32_t pid = (int32_t)cursor_u32(body), tid = (int32_t)cursor_u32(body);
    uint64_t format = record->event ? record->event->attr.read_format : 0;
    buffer_format(out, ": %d %d %s %" PRIu64 "\n", pid, tid,
                  record->event ? record->event->name : "", cursor_u64(body));
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        buffer_format(out, "... time enabled : %" PRIu64 "\n", cursor_u64(body));
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        buffer_format(out, "... time running : %" PRIu64 "\n", cursor_u64(body));
    if (format & PERF_FORMAT_ID)
        buffer_format(out, "... id           : %" PRIu64 "\n", cursor_u64(body));
    if (format & READ_FORMAT_LOST)
        buffer_format(out, "... lost         : %" PRIu64 "\n", cursor_u64(body));
}

static void put_deferred_chain(struct buffer *out, const struct record *record, struct cursor *body)
{
    AUTO_VECTOR VECTOR(uint64_t) chain = {0};
    buffer_format(out, "(IP, 0x%x): %d/%d: %#" PRIx64 "\n", record->misc, record->origin.pid,
                  record->origin.tid, cursor_u64(body));
    for (uint64_t left = cursor_u64(body); left && !body->failed; left--)
        vector_push(&chain, cursor_u64(body));
    dump_call_chain(out, (struct words){chain.items, chain.count});
}

static void put_attr(struct buffer *out, struct cursor *body)
{
    struct event_attr attr = attr_read(body);
    buffer_text(out, ", ");
    attr_text(out, &attr, NULL, ATTR_LAYOUT_EQUALS);
    buffer_char(out, '\n');
}

static void put_feature(struct buffer *out, const struct recording *recording, struct cursor *body)
{
    uint64_t feature = cursor_u64(body);
    buffer_text(out, ", ");
    size_t start = out->size;
    header_feature_text(out, recording, feature, cursor_take(body, cursor_remaining(body)));
    if (out->size == start)
        buffer_format(out, "number %" PRIu64 "\n", feature);
}

static void put_body(struct buffer *out, const struct recording *recording,
                     const struct record *record, struct cursor *body)
{
    switch (record->type) {
    case PERF_RECORD_LOST:
        buffer_format(out, ": id:%" PRIu64 ": lost:%" PRIu64 "\n", cursor_u64(body),
                      record_lost_count(record));
        break;
    case PERF_RECORD_LOST_SAMPLES:
        buffer_format(out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "\n", record->origin.id,
                      record_lost_count(record));
        break;
    case PERF_RECORD_READ:
        put_counter_reading(out, record, body);
        break;
    case RECORD_CALLCHAIN_DEFERRED:
        put_deferred_chain(out, record, body);
        break;
    case RECORD_ATTR:
        put_attr(out, body);
        break;
    case RECORD_ID_INDEX:
        put_id_index(out, body);
        break;
    case RECORD_AUXTRACE_INFO:
        buffer_format(out, " type: %u\n", cursor_u32(body));
        break;
    case RECORD_AUXTRACE:
        put_trace_buffer(out, record, body);
        break;
    case RECORD_THREAD_MAP:
        put_threads(out, body);
        break;
    case RECORD_CPU_MAP:
        buffer_text(out, ": ");
        put_cpus(out, body);
        break;
    case RECORD_STAT:
        put_stat(out, record, body);
        break;
    case RECORD_STAT_ROUND:
        put_stat_round(out, record, body);
        break;
    case RECORD_EVENT_UPDATE:
        put_event_update(out, body);
        break;
    case RECORD_TIME_CONV:
        put_time_conversion(out, body);
        break;
    case RECORD_FEATURE:
        put_feature(out, recording, body);
        break;
    default:
        record_details_text(out, record);
    }
}

void dump_record_body(struct buffer *out, const struct recording *recording,
                      const struct record *record)
{
    struct cursor body = record_body(record);
    size_t start = out->size;
    put_body(out, recording, record, &body);
    if (body.failed) {
        out->size = start;
        buffer_text(out, RECORD_TOO_SHORT "\n");
    }
}
