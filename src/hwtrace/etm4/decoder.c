#include "hwtrace/etm4/decoder.h"

#include "base/number.h"
#include "hwtrace/etm4/follower.h"
#include "hwtrace/etm4/speculation.h"

/* A trace unit stamps the time soon after it starts; look no further for that than this. */
enum { TIMESTAMP_REACH = 256 };

struct decoder {
    struct etm4_parser parser;
    struct etm4_speculation speculation;
    struct etm4_follower follower;
    bool is_synchronized; /* a Trace Info has come since trace was last lost */
};

bool etm4_can_be_cut(const struct trace_unit *unit)
{
    return unit->idr8 == 0;
}

size_t etm4_find_join(const struct trace_unit *unit, struct span bytes, size_t alignment)
{
    struct span near = {bytes.data + alignment, MIN(bytes.size - alignment, ETM4_JOIN_REACH)};
    near.size = etm4_find_alignment(near, ETM4_ALIGNMENT_SIZE);
    struct cursor cursor = cursor_over(near, false);
    cursor_skip(&cursor, ETM4_ALIGNMENT_SIZE);
    struct etm4_parser parser = {unit};
    bool has_info = false, has_context = false, has_address = false;
    while (cursor_remaining(&cursor) && !(has_context && has_address)) {
        struct etm4_packet packet;
        etm4_parse(&parser, &cursor, &packet);
        switch (packet.kind) {
        case ETM4_TRACE_INFO:
            has_info = true;
            has_context = has_address = false;
            break;
        case ETM4_ADDRESS:
        case ETM4_CONTEXT:
            has_address |= has_info && packet.has_address;
            has_context |= has_info && packet.has_context;
            break;
        case ETM4_ATOMS:
        case ETM4_TRACE_ON:
            if (has_address)
                return 0;
            break;
        case ETM4_TIMESTAMP:
        case ETM4_TIMESTAMP_MARKER:
        case ETM4_CYCLE_COUNT:
        case ETM4_EVENT:
        case ETM4_IGNORE:
            break;
        default:
            return 0;
        }
    }
    return has_context && has_address ? (size_t)(cursor.at - bytes.data) : 0;
}

static bool peek_timestamp(struct etm4_parser parser, struct cursor cursor, uint64_t *timestamp)
{
    cursor.end = cursor.at + MIN(cursor_remaining(&cursor), TIMESTAMP_REACH);
    while (cursor_remaining(&cursor)) {
        struct etm4_packet packet;
        etm4_parse(&parser, &cursor, &packet);
        if (packet.kind == ETM4_TIMESTAMP) {
            *timestamp = packet.value;
            return true;
        }
        if (packet.kind == ETM4_INVALID || packet.kind == ETM4_TRACE_ON)
            break;
    }
    return false;
}

static bool wants_time(const struct decoder *decoder)
{
    return decoder->follower.builder->origin.timestamp_use != TIMESTAMPS_IGNORED;
}

/* After a gap the last timestamp is stale, and the next one is nearer the truth. */
static void adopt_next_timestamp(struct decoder *decoder, struct cursor cursor)
{
    uint64_t timestamp;
    if (wants_time(decoder) && peek_timestamp(decoder->parser, cursor, &timestamp))
        path_set_timestamp(decoder->follower.builder, timestamp);
}

static void lose(struct decoder *decoder, enum trace_problem problem, uint64_t lost)
{
    etm4_speculation_reset(&decoder->speculation, 0);
    etm4_follower_lose(&decoder->follower, problem, lost);
    decoder->is_synchronized = false;
}

/* False if the packet contradicts those before it. */
static bool accept(struct decoder *decoder, const struct etm4_packet *packet)
{
    if (etm4_can_be_cut(decoder->parser.unit)) {
        etm4_follow(&decoder->follower, packet);
        return packet->kind != ETM4_CANCEL;
    }
    if (!etm4_speculation_add(&decoder->speculation, packet))
        return false;
    for (const struct etm4_packet *element;
         (element = etm4_speculation_take(&decoder->speculation));)
        etm4_follow(&decoder->follower, element);
    /* A cycle count is about what has been committed, so it does not wait behind the rest. */
    if (packet->kind == ETM4_CYCLE_COUNT)
        etm4_follow(&decoder->follower, packet);
    return true;
}

/* Returns what ends the decoding of this stretch, if anything does. */
static enum trace_problem decode_packet(struct decoder *decoder, struct cursor *cursor)
{
    struct etm4_packet packet;
    etm4_parse(&decoder->parser, cursor, &packet);
    switch (packet.kind) {
    case ETM4_INVALID:
    case ETM4_INCOMPLETE:
        return PROBLEM_DAMAGE;
    case ETM4_OVERFLOW:
        return PROBLEM_OVERFLOW;
    case ETM4_DISCARD:
        etm4_speculation_reset(&decoder->speculation, 0);
        etm4_follower_lose(&decoder->follower, PROBLEM_NONE, 0);
        return PROBLEM_NONE;
    case ETM4_TRACE_INFO:
        if (!decoder->is_synchronized) {
            etm4_speculation_reset(&decoder->speculation, packet.count);
            adopt_next_timestamp(decoder, *cursor);
        }
        decoder->is_synchronized = true;
        break;
    default:
        break;
    }
    if (decoder->is_synchronized && !accept(decoder, &packet))
        return PROBLEM_DAMAGE;
    if (packet.kind == ETM4_TRACE_ON)
        adopt_next_timestamp(decoder, *cursor);
    return PROBLEM_NONE;
}

/* Sinks fill what they do not use with zeros or with Ignore packets. */
static bool is_padding(struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at++)
        if (bytes.data[at] && bytes.data[at] != ETM4_HEADER_IGNORE)
            return false;
    return true;
}

/* A stretch ends at the next alignment packet, so damage cannot hide that packet. */
static void decode_stretch(struct decoder *decoder, struct span stretch, bool is_last)
{
    struct cursor cursor = cursor_over(stretch, false);
    bool speculates = !etm4_can_be_cut(decoder->parser.unit);
    while (cursor_remaining(&cursor)) {
        if (!speculates)
            etm4_follow_quickly(&decoder->follower, &decoder->parser, &cursor);
        if (!cursor_remaining(&cursor))
            return;
        struct span rest = {cursor.at, cursor_remaining(&cursor)};
        enum trace_problem problem = decode_packet(decoder, &cursor);
        if (problem == PROBLEM_NONE)
            continue;
        if (problem != PROBLEM_DAMAGE)
            lose(decoder, problem, cursor_remaining(&cursor));
        else if (!is_padding(rest) && !(is_last && cursor.failed)) /* tracing may stop anywhere */
            lose(decoder, problem, rest.size);
        return;
    }
}

/* Takes up the state that the packets before the join describe. */
static void join_at(struct decoder *decoder, struct span bytes, size_t join)
{
    struct cursor cursor = cursor_over((struct span){bytes.data, join}, false);
    struct etm4_packet packet;
    bool follows_gap = false;
    while (cursor_remaining(&cursor)) {
        etm4_parse(&decoder->parser, &cursor, &packet);
        follows_gap |= packet.kind == ETM4_TRACE_ON;
    }
    packet = (struct etm4_packet){ETM4_ADDRESS, .has_address = true, .has_context = true,
                                  .address = decoder->parser.history[0],
                                  .context = decoder->parser.context};
    etm4_follow(&decoder->follower, &packet);
    decoder->is_synchronized = true;
    decoder->follower.builder->counts_cycles = !follows_gap;

    uint64_t timestamp = decoder->parser.timestamp;
    cursor.end = bytes.data + bytes.size;
    if (wants_time(decoder) && (timestamp || peek_timestamp(decoder->parser, cursor, &timestamp)))
        (follows_gap ? path_set_timestamp : path_expect_timestamp)(decoder->follower.builder,
                                                                   timestamp);
}

void etm4_decode(struct path_builder *builder, struct span bytes, size_t join)
{
    const struct trace_unit *unit = builder->origin.unit;
    struct decoder decoder = {.parser = {unit}, .speculation = {unit}};
    etm4_follower_begin(&decoder.follower, builder);
    size_t start = join;
    if (join) {
        join_at(&decoder, bytes, join);
    } else {
        start = etm4_find_alignment(bytes, 0);
        if (!is_padding((struct span){bytes.data, start}))
            path_break(builder, PROBLEM_NO_SYNC, start);
        start += ETM4_ALIGNMENT_SIZE;
    }
    while (start < bytes.size) {
        size_t end = etm4_find_alignment(bytes, start);
        decode_stretch(&decoder, (struct span){bytes.data + start, end - start}, end == bytes.size);
        start = end + ETM4_ALIGNMENT_SIZE;
    }
    vector_release(&decoder.speculation.elements);
}
