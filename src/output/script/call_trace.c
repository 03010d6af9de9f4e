/* The fields that make a traced branch readable: its kind, and its function, indented by depth. */
#include "base/number.h"
#include "output/script/writer.h"

enum {
    KIND_COLUMN_WIDTH = 24,
    PADDED_BINARY_WIDTH = 50,
    INDENT_PER_CALL = 4,
    MOST_INDENTED_CALLS = 1024,
    COLUMN_STEP = 32,
    COLUMN_SLACK = 52,
};

void write_branch_kind(struct line_writer *writer, enum branch_kind kind)
{
    static const char *const names[BRANCH_KIND_COUNT] = {
        [BRANCH_NONE] = "",
        [BRANCH_JUMP] = "jmp",
        [BRANCH_CONDITIONAL_JUMP] = "jcc",
        [BRANCH_INDIRECT_JUMP] = "jmp",
        [BRANCH_CALL] = "call",
        [BRANCH_INDIRECT_CALL] = "call",
        [BRANCH_RETURN] = "return",
        [BRANCH_SYSCALL] = "syscall",
        [BRANCH_SYSCALL_RETURN] = "sysret",
        [BRANCH_EXCEPTION] = "int",
        [BRANCH_INTERRUPT] = "hw int",
        [BRANCH_EXCEPTION_RETURN] = "iret",
        [BRANCH_TRACE_START] = "tr strt",
        [BRANCH_TRACE_END] = "tr end",
        [BRANCH_TRANSACTION_ABORT] = "tx abrt",
    };
    buffer_repeat(writer->out, ' ', KIND_COLUMN_WIDTH);
    char *to = writer->out->data + writer->out->size - KIND_COLUMN_WIDTH + 2;
    for (const char *name = names[kind]; *name;)
        *to++ = *name++;
}

/* The function that a branch enters or leaves. */
struct crossing {
    enum { STAYS, ENTERS, LEAVES } direction;
    const char *name; /* NULL if it has none */
    uint64_t address;
    uint32_t depth;
};

static struct crossing find_crossing(const struct script *script, const struct sample *sample)
{
    struct crossing crossing = {STAYS, NULL, 0, sample->call_depth};
    location_id location = NO_LOCATION;
    switch (sample->branch_kind) {
    case BRANCH_CALL:
    case BRANCH_INDIRECT_CALL:
    case BRANCH_SYSCALL:
    case BRANCH_EXCEPTION:
    case BRANCH_INTERRUPT:
    case BRANCH_TRACE_START:
        crossing.direction = ENTERS;
        crossing.address = sample->addr;
        crossing.depth += sample->branch_kind != BRANCH_TRACE_START;
        location = sample->addr_location;
        break;
    case BRANCH_RETURN:
    case BRANCH_SYSCALL_RETURN:
    case BRANCH_EXCEPTION_RETURN:
    case BRANCH_TRACE_END:
        crossing.direction = LEAVES;
        crossing.address = sample->ip;
        location = sample->location;
        break;
    default:
        break;
    }
    const struct symbol *symbol = place_symbol(&script->place_style, location);
    crossing.name = symbol ? symbol_name(symbol) : NULL;
    return crossing;
}

void write_call_indent(struct line_writer *writer, field_set fields, const struct sample *sample)
{
    const struct script *script = writer->script;
    struct crossing crossing = find_crossing(script, sample);
    struct buffer *out = writer->out;
    if (fields & FIELD_BINARY && !(fields & (FIELD_IP | FIELD_ADDR))) {
        buffer_char(out, '(');
        buffer_padded(out, place_binary_name(&script->place_style, sample->location),
                      script->options->pads_binary_names ? -PADDED_BINARY_WIDTH : 0);
        buffer_text(out, ")\t");
    }
    size_t start = out->size;
    if (crossing.name || crossing.address)
        buffer_repeat(out, ' ', MIN(crossing.depth, MOST_INDENTED_CALLS) * INDENT_PER_CALL);
    if (crossing.name)
        buffer_text(out, crossing.name);
    else if (crossing.address)
        buffer_hex(out, crossing.address, ADDRESS_DIGITS);

    /* The column moves in large steps, so that what follows it mostly lines up. */
    size_t length = out->size - start, *width = &writer->history.call_width;
    if (length > *width || (length && length + COLUMN_SLACK < *width))
        *width = align_up(length + INDENT_PER_CALL, COLUMN_STEP);
    buffer_pad_to(out, start + *width);
}

bool is_within_graph_function(struct line_writer *writer, const struct sample *sample)
{
    struct crossing crossing = find_crossing(writer->script, sample);
    struct thread_history *thread =
        &thread_histories_insert(&writer->history.threads, sample->origin.tid, NULL)->value;
    /* Returns may be missing from the samples, so the depth decides. */
    if (thread->is_in_graph_function && sample->call_depth >= thread->graph_depth)
        return true;
    thread->is_in_graph_function =
        crossing.direction == ENTERS && crossing.name &&
        text_list_contains(&writer->script->graph_functions, crossing.name);
    thread->graph_depth = crossing.depth;
    return thread->is_in_graph_function;
}
