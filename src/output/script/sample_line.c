/* A sample's line: the order of its fields, and the ones that most lines have. */
#include "output/script/writer.h"
#include "pipeline/kernel_namer.h"

#define TRAILING_DETAILS (FIELD_PHYSICAL_ADDRESS | FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

uint64_t line_writer_shown_time(struct line_writer *writer, uint64_t time)
{
    const struct script_options *options = writer->script->options;
    struct history *history = &writer->history;
    if (time == NO_TIME)
        return 0;
    if (LIKELY(!options->is_time_relative && !options->is_time_delta))
        return time;
    uint64_t shown = history->has_time && time > history->base_time ? time - history->base_time : 0;
    if (time && (options->is_time_delta || !history->has_time)) {
        history->has_time = true;
        history->base_time = time;
    }
    return shown;
}

static void write_head(struct line_writer *writer, const struct event_plan *plan,
                       const struct sample *sample)
{
    struct line_head head = {
        .fields = plan->fields,
        .event = sample->event,
        .comm = sample->task->comm,
        .pads_comm = !plan->has_frames,
        .misc = sample->misc,
        .record_type = PERF_RECORD_SAMPLE,
        .pid = sample->origin.pid,
        .tid = sample->origin.tid,
        .cpu = sample->origin.cpu,
        .time = sample->origin.time,
        .period = sample->period,
    };
    if (plan->fields & FIELD_TIME)
        head.shown_time = line_writer_shown_time(writer, head.time);
    head_cache_append(writer->out, &writer->heads, &writer->script->head_style, &head);
}

static void write_address(struct buffer *out, uint64_t address)
{
    put_address(buffer_room(out, ADDRESS_DIGITS), address);
    out->size += ADDRESS_DIGITS;
}

/* A chain whose user part has not been joined to it ends with the cookie that announces that part.
 */
static void write_cookie(struct buffer *out, field_set fields, struct words chain)
{
    if (LIKELY(!chain_is_deferred(&chain)))
        return;
    buffer_char(out, '\t');
    write_address(out, chain.items[chain.count - 1]);
    buffer_text(out, fields & FIELD_SYMBOL ? " (cookie)" : "");
    buffer_text(out, fields & FIELD_BINARY ? " ([unknown])\n" : "\n");
}

void write_frames(struct line_writer *writer, const struct event_plan *plan,
                  const struct sample *sample)
{
    struct buffer *out = writer->out;
    const struct frame *frame = sample->frames;
    buffer_char(out, '\n');
    for (size_t left = sample->frame_count; left; left--, frame++)
        if (place_append(out, plan->frames, frame->location, frame->address)->is_last_frame)
            return;
    write_cookie(out, plan->fields, sample->callchain);
}

static inline void write_ip(struct line_writer *writer, const struct event_plan *plan,
                            const struct sample *sample)
{
    if (plan->has_frames) {
        write_frames(writer, plan, sample);
        return;
    }
    buffer_char(writer->out, ' ');
    if (plan->fields & PLACE_FIELDS)
        place_append(writer->out, plan->ips, sample->location, sample->ip);
    else
        write_address(writer->out, sample->ip);
}

static inline void write_addr(struct line_writer *writer, const struct event_plan *plan,
                              const struct sample *sample)
{
    if (plan->names_addr)
        place_append(writer->out, plan->addrs, sample->addr_location, sample->addr);
    else
        write_address(writer->out, sample->addr);
}

static void write_code(struct line_writer *writer, field_set fields, const struct sample *sample)
{
    if (fields & INSTRUCTION_FIELDS)
        write_instruction(writer, fields, sample);
    if (fields & BLOCK_FIELDS)
        write_blocks(writer, fields, sample);
}

static void write_branch(struct line_writer *writer, const struct event_plan *plan,
                         const struct sample *sample)
{
    field_set fields = plan->fields;
    if (fields & FIELD_CALL_INDENT)
        write_call_indent(writer, fields, sample);
    if (fields & FIELD_IP)
        write_ip(writer, plan, sample);
    if (plan->shows_addr) {
        buffer_text(writer->out, " => ");
        write_addr(writer, plan, sample);
    }
    if (fields & FIELD_SOURCE_LINE && !plan->has_frames)
        place_source_line(writer->out, &writer->script->place_style, sample->location, "\n  ");
    write_code(writer, fields, sample);
}

static void write_trace(struct line_writer *writer, const struct event_plan *plan,
                        const struct sample *sample)
{
    struct kernel_lookup lookup = {writer->worker->resolver, writer->script->session->locations,
                                   sample->task};
    struct kernel_namer namer = {kernel_lookup_name, &lookup};
    tracepoint_print(plan->tracepoint, sample->details->raw, &namer, writer->out);
}

static void write_body(struct line_writer *writer, const struct event_plan *plan,
                       const struct sample *sample)
{
    field_set fields = plan->fields;
    if (plan->tracepoint && sample->details->raw.size)
        write_trace(writer, plan, sample);
    if (plan->shows_addr)
        write_addr(writer, plan, sample);
    if (fields & LEADING_DETAILS)
        write_leading_details(writer, fields, sample);
    if (fields & FIELD_IP)
        write_ip(writer, plan, sample);
    if (fields & FIELD_INTERRUPT_REGISTERS)
        write_registers(writer, &sample->details->interrupt_registers);
    if (fields & FIELD_USER_REGISTERS)
        write_registers(writer, &sample->details->user_registers);
    if (fields & BRANCH_STACK_FIELDS)
        write_branch_stack(writer, plan, sample);
    if (fields & FIELD_BPF_OUTPUT)
        write_bpf_output(writer, sample->details->raw);
    write_code(writer, fields, sample);
    if (fields & TRAILING_DETAILS)
        write_trailing_details(writer, fields, sample);
}

/* Whether the sample falls between --switch-on and --switch-off. */
static bool is_switched_on(struct line_writer *writer, const struct event *event)
{
    const struct script *script = writer->script;
    bool *is_off = &writer->history.is_switched_off;
    if (LIKELY(event != (*is_off ? script->on_event : script->off_event)))
        return !*is_off;
    *is_off = !*is_off;
    return script->options->shows_on_off_events;
}

void write_sample(struct line_writer *writer, const struct sample *sample)
{
    const struct event_plan *plan = line_writer_plan(writer, sample->event);
    if (!plan->fields || !is_switched_on(writer, sample->event))
        return;
    if (writer->script->graph_functions.count && !is_within_graph_function(writer, sample))
        return;
    write_head(writer, plan, sample);
    if (plan->fields & FIELD_FLAGS)
        write_branch_kind(writer, sample->branch_kind);
    if (plan->is_branch)
        write_branch(writer, plan, sample);
    else
        write_body(writer, plan, sample);
    buffer_char(writer->out, '\n');
    if (plan->fields & FIELD_SOURCE_CODE)
        write_source_code(writer, sample->origin.tid, sample->location);
}
