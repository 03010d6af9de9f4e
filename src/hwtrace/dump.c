#include "hwtrace/dump.h"

#include <inttypes.h>

#include "hwtrace/blocks.h"
#include "hwtrace/etm3.h"
#include "hwtrace/etm4/packet.h"
#include "hwtrace/frames.h"

static const char *const packet_names[ETM4_KIND_COUNT] = {
    [ETM4_INVALID] = "INVALID",
    [ETM4_INCOMPLETE] = "INCOMPLETE",
    [ETM4_ALIGNMENT] = "ASYNC",
    [ETM4_TRACE_INFO] = "TRACE_INFO",
    [ETM4_TRACE_ON] = "TRACE_ON",
    [ETM4_ATOMS] = "ATOMS",
    [ETM4_ADDRESS] = "ADDRESS",
    [ETM4_CONTEXT] = "CONTEXT",
    [ETM4_SOURCE_ADDRESS] = "SOURCE_ADDRESS",
    [ETM4_Q] = "Q",
    [ETM4_EXCEPTION] = "EXCEPTION",
    [ETM4_EXCEPTION_RETURN] = "EXCEPTION_RETURN",
    [ETM4_FUNCTION_RETURN] = "FUNCTION_RETURN",
    [ETM4_TRANSACTION_START] = "TRANSACTION_START",
    [ETM4_TRANSACTION_COMMIT] = "TRANSACTION_COMMIT",
    [ETM4_TRANSACTION_FAILURE] = "TRANSACTION_FAILURE",
    [ETM4_TIMESTAMP] = "TIMESTAMP",
    [ETM4_TIMESTAMP_MARKER] = "TIMESTAMP_MARKER",
    [ETM4_CYCLE_COUNT] = "CYCLE_COUNT",
    [ETM4_COMMIT] = "COMMIT",
    [ETM4_CANCEL] = "CANCEL",
    [ETM4_DISCARD] = "DISCARD",
    [ETM4_OVERFLOW] = "OVERFLOW",
    [ETM4_EVENT] = "EVENT",
    [ETM4_INSTRUMENTATION] = "INSTRUMENTATION",
    [ETM4_IGNORE] = "IGNORE",
};

static void describe_packet(const struct etm4_packet *packet, struct buffer *text)
{
    buffer_text(text, packet_names[packet->kind]);
    if (packet->atoms)
        buffer_char(text, ' ');
    for (uint32_t atoms = packet->atoms; atoms > 1; atoms >>= 1)
        buffer_char(text, atoms & 1 ? 'E' : 'N');
    if (packet->kind == ETM4_EXCEPTION)
        buffer_format(text, " number=%u%s", packet->count,
                      packet->at_branch_target ? " at-branch-target" : "");
    else if (packet->count)
        buffer_format(text, " count=%u", packet->count);
    if (packet->has_address) {
        buffer_text(text, " 0x");
        buffer_hex(text, without_thumb_bit(packet->address), 0);
        buffer_text(text, packet->address & THUMB_BIT ? " T32" : "");
    }
    const struct etm4_context *context = &packet->context;
    if (packet->has_context)
        buffer_format(text, " EL%u AArch%d %s context=%u vmid=%u", context->exception_level,
                      context->is_64_bit ? 64 : 32, context->is_secure ? "secure" : "non-secure",
                      context->context_id, context->vmid);
    if (packet->value || packet->kind == ETM4_TIMESTAMP)
        buffer_format(text, " %#" PRIx64, packet->value);
    if (packet->has_cycles)
        buffer_format(text, " cycles=%u", packet->cycles);
    if (packet->commits)
        buffer_format(text, " commits=%u", packet->commits);
    buffer_text(text, packet->mispredicts ? " mispredict\n" : "\n");
}

static void start_line(struct buffer *text, size_t offset)
{
    enum { DIGITS = 8 };
    buffer_text(text, ".  ");
    buffer_zero_padded_hex(text, offset, DIGITS);
    buffer_text(text, ":  ");
}

static void dump_etm4(const struct trace_unit *unit, struct span bytes, struct buffer *text)
{
    struct etm4_parser parser = {unit};
    for (size_t at = 0, start; at < bytes.size;) {
        if ((start = etm4_find_alignment(bytes, at)) > at) {
            start_line(text, at);
            buffer_format(text, "%zu bytes that cannot be parsed\n", start - at);
        }
        size_t end = etm4_find_alignment(bytes, start + ETM4_ALIGNMENT_SIZE);
        struct cursor cursor = cursor_within(bytes, start, end - start, false);
        struct etm4_packet packet = {ETM4_IGNORE};
        for (at = start; at < end && packet.kind != ETM4_INVALID;
             at = (size_t)(cursor.at - bytes.data)) {
            etm4_parse(&parser, &cursor, &packet);
            start_line(text, at);
            describe_packet(&packet, text);
        }
    }
}

static void dump_source(const struct trace_unit *unit, struct span bytes, struct buffer *text)
{
    static const char *const protocols[] = {"ETMv3", "PTM", "ETMv4", "ETE"};
    buffer_format(text, ".\n. ... CoreSight %s trace of CPU %u, trace ID %#x: %zu bytes\n",
                  protocols[unit->protocol], unit->cpu, unit->trace_id, bytes.size);
    (trace_unit_is_before_etm4(unit) ? etm3_dump : dump_etm4)(unit, bytes, text);
}

void trace_fragment_dump(const struct trace_input *input, const struct trace_fragment *fragment,
                         struct buffer *text)
{
    if (fragment->raw_unit) {
        dump_source(fragment->raw_unit, fragment->bytes, text);
        return;
    }
    struct trace_id_set ids = {0};
    frames_survey(fragment->bytes, &ids);
    for (unsigned id = 1; id < TRACE_ID_LIMIT; id++) {
        if (!trace_id_set_contains(&ids, id))
            continue;
        CLEANUP(buffer_release) struct buffer bytes = {0};
        frames_extract(fragment->bytes, 0, id, &bytes);
        const struct trace_unit *unit = trace_input_find_unit(input, fragment, id);
        if (unit)
            dump_source(unit, buffer_bytes(&bytes), text);
        else
            buffer_format(text, ".\n. ... %zu bytes from trace ID %#x, which is no processor's\n",
                          bytes.size, id);
    }
}
