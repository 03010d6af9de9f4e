#include "view/annotate/listing_text.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/percent.h"
#include "view/color.h"

enum {
    PERCENT_WIDTH = 8,
    COUNT_WIDTH = 12,
    CYCLES_WIDTH = 8,
    IPC_WIDTH = 6,
    MNEMONIC_WIDTH = 7,
    BYTES_WIDTH = 21,
    RULE_WIDTH = 78,
};

struct printer {
    const struct listing *listing;
    const struct listing_text_options *options;
    struct buffer *out;
    size_t columns;
    int number_width, address_width;
    struct buffer scratch;
    listing_rows *rows; /* optional */
};

static void set_color(const struct printer *printer, const char *color)
{
    if (printer->options->uses_color && color)
        buffer_text(printer->out, color);
}

static void end_color(const struct printer *printer, const char *color)
{
    set_color(printer, color ? COLOR_RESET : NULL);
}

static double percent_in(const struct printer *printer, const struct code_weight *weights,
                         size_t column)
{
    return listing_percent(printer->listing, printer->options->percent_type, weights, column);
}

static double best_percent(const struct printer *printer, const struct code_weight *weights)
{
    double best = 0;
    for (size_t column = 0; column < printer->columns; column++)
        best = MAX(best, percent_in(printer, weights, column));
    return best;
}

static void write_number(const struct printer *printer, const struct code_weight *weights,
                         size_t column)
{
    enum listing_numbers numbers = printer->options->numbers;
    struct code_weight weight = weights[column];
    double percent = percent_in(printer, weights, column);
    buffer_char(printer->out, ' ');
    set_color(printer, color_of_percent(percent));
    if (!weight.samples && printer->options->uses_labels)
        buffer_repeat(printer->out, ' ', (size_t)printer->number_width);
    else if (numbers != SHOWS_PERCENT)
        buffer_unsigned(printer->out, numbers == SHOWS_SAMPLES ? weight.samples : weight.period,
                        printer->number_width);
    else if (!weight.samples)
        buffer_padded(printer->out, "0.00", printer->number_width);
    else
        buffer_format(printer->out, "%*.2f", printer->number_width, percent);
    end_color(printer, color_of_percent(percent));
}

static void write_numbers(const struct printer *printer, const struct code_weight *weights)
{
    for (size_t column = 0; column < printer->columns; column++) {
        if (weights)
            write_number(printer, weights, column);
        else
            buffer_repeat(printer->out, ' ', (size_t)printer->number_width + 1);
    }
}

static void write_real(struct buffer *out, double value, int width, int decimals)
{
    if (value > 0)
        buffer_format(out, " %*.*f", width - 1, decimals, value);
    else
        buffer_repeat(out, ' ', (size_t)width);
}

static const char *separator_of(const struct printer *printer)
{
    return printer->options->uses_labels ? "  " : " : ";
}

/* The columns left of the code. Both `weights` and `instruction` may be NULL. */
static void write_margin(const struct printer *printer, const struct code_weight *weights,
                         const struct listing_instruction *instruction)
{
    const struct listing *listing = printer->listing;
    struct listing_flow flow = instruction ? instruction->flow : (struct listing_flow){0};
    struct buffer *out = printer->out;
    write_numbers(printer, weights);
    if (listing->has_executions) {
        bool starts_block = instruction && instruction->starts_block;
        buffer_char(out, ' ');
        if (starts_block && flow.executions)
            buffer_unsigned(out, flow.executions, COUNT_WIDTH);
        else
            buffer_padded(out,
                          starts_block && listing_never_ran(listing, instruction) ? "never" : "",
                          COUNT_WIDTH);
    }
    if (listing->has_cycles) {
        write_real(out, branch_tally_mean_cycles(&flow.leaving), CYCLES_WIDTH, 1);
        write_real(out, flow.instructions_per_cycle, IPC_WIDTH, 2);
    }
    buffer_text(out, separator_of(printer));
}

/* Writes the margin of a line that is about `instruction`. */
static void start_row(const struct printer *printer, const struct listing_instruction *instruction,
                      enum listing_row_kind kind, size_t target)
{
    size_t start = printer->out->size;
    bool has_numbers = kind == ROW_OF_INSTRUCTION;
    write_margin(printer, has_numbers ? instruction->weights : NULL,
                 has_numbers ? instruction : NULL);
    uint32_t index = (uint32_t)(instruction - printer->listing->instructions.items);
    size_t code = printer->out->size, numbers_end = code - strlen(separator_of(printer));
    if (printer->rows)
        vector_push(printer->rows,
                    (struct listing_row){start, numbers_end, code, kind, index, (uint32_t)target});
}

static void write_file_line(const struct printer *printer, const char *file, uint32_t line)
{
    buffer_text(printer->out, printer->options->shows_full_paths ? file : text_base_name(file));
    buffer_char(printer->out, ':');
    buffer_unsigned(printer->out, line, 0);
}

/* A line's first appearance carries the weight of all its instructions, after the margin. */
static void write_source(const struct printer *printer,
                         const struct listing_instruction *instruction, bool is_first)
{
    const struct listing_line *line = &printer->listing->lines.items[instruction->line];
    const struct source_chain *chain = instruction->source;
    struct buffer *out = printer->out;
    start_row(printer, instruction, ROW_OF_SOURCE, 0);
    set_color(printer, COLOR_SOURCE);
    write_file_line(printer, line->file, line->number);
    if (line->text) {
        buffer_text(out, "  ");
        buffer_text(out, line->text + strspn(line->text, " \t"));
    }
    for (size_t i = 0; i + 1 < chain->count; i++) {
        buffer_text(out, i ? ", in " : "  (inlined ");
        buffer_text(out, chain->frames[i].function ?: "[unknown]");
        if (chain->frames[i + 1].file) {
            buffer_text(out, " at ");
            write_file_line(printer, chain->frames[i + 1].file, chain->frames[i + 1].line);
        }
    }
    if (chain->count > 1)
        buffer_char(out, ')');
    end_color(printer, COLOR_SOURCE);
    if (is_first && best_percent(printer, line->weights) > 0) {
        struct printer compact = *printer;
        compact.number_width = 0;
        buffer_text(out, "  [line:");
        write_numbers(&compact, line->weights);
        buffer_char(out, ']');
    }
    buffer_char(out, '\n');
}

static const char *arrow_of(const struct listing_instruction *instruction)
{
    switch (instruction->kind) {
    case LISTING_JUMP:
        if (instruction->target.index == NO_INDEX)
            return "↗ ";
        return instruction->target.address > instruction->address ? "↓ " : "↑ ";
    case LISTING_CALL:
        return "→ ";
    case LISTING_TAIL_CALL:
        return "↗ ";
    case LISTING_RETURN:
        return "← ";
    case LISTING_INDIRECT_JUMP:
        return "↕ ";
    case LISTING_INDIRECT_CALL:
        return "⇒ ";
    case LISTING_SYSCALL:
        return "◆ ";
    default:
        return "  ";
    }
}

/* In the units that the architecture's manual uses: bytes, halfwords or words. */
static void write_bytes(struct buffer *out, const struct listing_instruction *instruction)
{
    enum instruction_set isa = instruction->isa;
    struct span bytes = instruction->bytes;
    size_t start = out->size, unit = 1;
    if (isa == ISA_A64 || isa == ISA_A32 || isa == ISA_RISCV64 || isa == ISA_RISCV32)
        unit = bytes.size;
    else if (isa == ISA_T32 && bytes.size % 2 == 0)
        unit = 2;
    for (size_t at = 0; at < bytes.size; at += unit) {
        for (size_t i = unit; i-- > 0;)
            buffer_format(out, "%02x", bytes.data[at + i]);
        buffer_char(out, ' ');
    }
    buffer_repeat(out, ' ', BYTES_WIDTH - MIN(BYTES_WIDTH, out->size - start));
}

static void write_code(struct printer *printer, const struct listing_instruction *instruction)
{
    struct buffer *text = &printer->scratch, *out = printer->out;
    text->size = 0;
    if (printer->options->uses_labels && instruction->target.index != NO_INDEX) {
        buffer_text(text, instruction->text);
        buffer_char(text, ' ');
        buffer_hex(text, instruction->target.symbol_offset, 0);
    } else {
        listing_format_instruction(text, instruction);
    }
    size_t mnemonic = strcspn(buffer_string(text), " ");
    buffer_append(out, text->data, mnemonic);
    if (mnemonic < text->size && mnemonic < MNEMONIC_WIDTH)
        buffer_repeat(out, ' ', MNEMONIC_WIDTH - mnemonic);
    buffer_append(out, text->data + mnemonic, text->size - mnemonic);
}

static void write_remarks(const struct printer *printer,
                          const struct listing_instruction *instruction)
{
    const struct listing_flow *flow = &instruction->flow;
    struct buffer *out = printer->out;
    if (instruction->comment) {
        buffer_text(out, "  // ");
        buffer_text(out, instruction->comment);
    }
    if (instruction->is_conditional && instruction->kind != LISTING_PLAIN && flow->executions)
        buffer_format(out, "  // taken %.1f%%", percent_of(flow->taken, flow->executions));
    if (flow->leaving.mispredicted)
        buffer_format(out, "  // mispredicted %.1f%%",
                      percent_of(flow->leaving.mispredicted, flow->leaving.judged));
    if (printer->options->summarizes_lines && instruction->source &&
        best_percent(printer, instruction->weights) > WARM_PERCENT) {
        buffer_text(out, "  // ");
        write_file_line(printer, instruction->source->frames[0].file,
                        instruction->source->frames[0].line);
    }
}

static void write_targets(const struct printer *printer,
                          const struct listing_instruction *instruction)
{
    const struct listing_flow *flow = &instruction->flow;
    VECTOR_FOR_EACH (target, &flow->targets) {
        start_row(printer, instruction, ROW_OF_TARGET, (size_t)(target - flow->targets.items));
        buffer_format(printer->out, "%*s    %6.2f%% -> 0x%" PRIx64 " <", printer->address_width, "",
                      percent_of(target->count, flow->leaving.count), target->name.address);
        code_name_format(printer->out, target->name.symbol, target->name.symbol_offset);
        buffer_format(printer->out, "> (%" PRIu64 ")\n", target->count);
    }
}

static void write_instruction(struct printer *printer,
                              const struct listing_instruction *instruction)
{
    const struct listing *listing = printer->listing;
    struct buffer *out = printer->out;
    const char *color = !printer->options->uses_color ? NULL
                        : listing_never_ran(listing, instruction)
                            ? COLOR_FAINT
                            : color_of_percent(best_percent(printer, instruction->weights));
    start_row(printer, instruction, ROW_OF_INSTRUCTION, 0);
    set_color(printer, color);
    if (printer->options->uses_labels && !instruction->is_jump_target) {
        buffer_repeat(out, ' ', (size_t)printer->address_width + 2);
    } else {
        uint64_t origin = printer->options->uses_labels ? listing->instructions.items->address : 0;
        buffer_hex(out, instruction->address - origin, printer->address_width);
        buffer_text(out, ": ");
    }
    if (printer->options->shows_bytes)
        write_bytes(out, instruction);
    buffer_text(out, arrow_of(instruction));
    write_code(printer, instruction);
    end_color(printer, color);
    write_remarks(printer, instruction);
    buffer_char(out, '\n');
    write_targets(printer, instruction);
}

struct ranked_line {
    double percent;
    const struct listing_line *line;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_line *a = left, *b = right;
    return COMPARE(b->percent, a->percent) ?: COMPARE(a->line, b->line);
}

static void write_summary(const struct printer *printer)
{
    AUTO_VECTOR VECTOR(struct ranked_line) ranks = {0};
    VECTOR_FOR_EACH (line, &printer->listing->lines) {
        double percent = best_percent(printer, line->weights);
        if (percent > WARM_PERCENT)
            vector_push(&ranks, (struct ranked_line){percent, line});
    }
    vector_sort(&ranks, compare_ranks);
    buffer_format(printer->out, "Sorted summary for file %s\n",
                  object_name(printer->listing->function.object));
    buffer_repeat(printer->out, '-', RULE_WIDTH);
    buffer_char(printer->out, '\n');
    VECTOR_FOR_EACH (rank, &ranks) {
        write_numbers(printer, rank->line->weights);
        buffer_char(printer->out, ' ');
        write_file_line(printer, rank->line->file, rank->line->number);
        buffer_char(printer->out, '\n');
    }
    buffer_char(printer->out, '\n');
}

static void write_events(const struct printer *printer)
{
    const struct listing *listing = printer->listing;
    struct percent_type type = printer->options->percent_type;
    uint64_t samples = 0;
    for (size_t column = 0; column < printer->columns; column++) {
        buffer_format(printer->out, "%s%s", column ? ", " : "",
                      listing->counts->columns.items[column].name);
        samples += listing->totals[column].samples;
    }
    buffer_format(printer->out, " (%" PRIu64 " samples, percent: %s %s)\n", samples,
                  type.is_global ? "global" : "local", type.counts_samples ? "hits" : "period");
}

static void write_titles(const struct printer *printer)
{
    static const char *const titles[] = {
        [SHOWS_PERCENT] = "Percent", [SHOWS_SAMPLES] = "Samples", [SHOWS_PERIOD] = "Period"};
    const struct listing *listing = printer->listing;
    struct buffer *out = printer->out;
    for (size_t column = 0; column < printer->columns; column++)
        buffer_padded(out, titles[printer->options->numbers], printer->number_width + 1);
    if (listing->has_executions)
        buffer_padded(out, "Executed", COUNT_WIDTH + 1);
    if (listing->has_cycles)
        buffer_format(out, "%*s%*s", CYCLES_WIDTH, "Cycles", IPC_WIDTH, "IPC");
}

static void write_heading(const struct printer *printer)
{
    const struct listing *listing = printer->listing;
    const struct object *object = listing->function.object;
    struct buffer *out = printer->out;
    if (printer->options->uses_labels) {
        buffer_format(out, "%s() %s for ", listing->name, object_name(object));
        write_events(printer);
    }
    write_titles(printer);
    if (printer->options->uses_labels) {
        buffer_char(out, '\n');
    } else {
        buffer_format(out, " |\tSource code & Disassembly of %s for ", object_short_name(object));
        write_events(printer);
        buffer_repeat(out, '-', RULE_WIDTH);
        buffer_char(out, '\n');
    }
    write_margin(printer, NULL, NULL);
    buffer_format(out, "%016" PRIx64 " <%s>:\n", listing->instructions.items->address,
                  listing->name);
}

static bool same_source(const struct listing_instruction *a, const struct listing_instruction *b)
{
    if (a->line != b->line || a->source->count != b->source->count)
        return false;
    for (size_t i = 1; i < a->source->count; i++) {
        if (a->source->frames[i].line != b->source->frames[i].line)
            return false;
    }
    return true;
}

static int hex_digits(uint64_t value)
{
    return (64 - __builtin_clzll(value | 1) + 3) / 4;
}

static struct printer printer_make(const struct listing *listing,
                                   const struct listing_text_options *options, struct buffer *out)
{
    uint64_t last = vector_last(&listing->instructions)->address;
    return (struct printer){
        .listing = listing,
        .options = options,
        .out = out,
        .columns = listing->counts->columns.count,
        .number_width = (options->numbers == SHOWS_PERCENT ? PERCENT_WIDTH : COUNT_WIDTH) - 1,
        .address_width =
            2 +
            hex_digits(options->uses_labels ? last - listing->instructions.items->address : last),
    };
}

static void write_instructions(struct printer *printer)
{
    const struct listing_instruction *with_source = NULL;
    uint32_t lines_seen = 0;
    VECTOR_FOR_EACH (instruction, &printer->listing->instructions) {
        if (printer->options->shows_source && instruction->source &&
            !(with_source && same_source(with_source, instruction))) {
            write_source(printer, instruction, instruction->line == lines_seen);
            lines_seen = MAX(lines_seen, instruction->line + 1);
            with_source = instruction;
        }
        write_instruction(printer, instruction);
    }
    buffer_release(&printer->scratch);
}

void listing_write_text(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out)
{
    struct printer printer = printer_make(listing, options, out);
    if (options->summarizes_lines)
        write_summary(&printer);
    write_heading(&printer);
    write_instructions(&printer);
    buffer_char(out, '\n');
}

void listing_write_rows(const struct listing *listing, const struct listing_text_options *options,
                        struct buffer *out, listing_rows *rows)
{
    struct printer printer = printer_make(listing, options, out);
    printer.rows = rows;
    write_titles(&printer);
    buffer_char(out, '\n');
    write_instructions(&printer);
}
