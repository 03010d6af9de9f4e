/* The lines of a listing's body: source, instructions, and the targets of indirect branches. */
#include <inttypes.h>

#include "base/number.h"
#include "view/annotate/listing_printer.h"

enum { MNEMONIC_WIDTH = 7, BYTES_WIDTH = 21 };

/* Writes the margin of a line that is about `instruction`. */
static void start_row(const struct printer *printer, const struct listing_instruction *instruction,
                      enum listing_row_kind kind, size_t target)
{
    size_t start = printer->out->size;
    bool has_numbers = kind == ROW_OF_INSTRUCTION;
    margin_write(printer, has_numbers ? instruction->weights : NULL,
                 has_numbers ? instruction : NULL);
    uint32_t index = (uint32_t)(instruction - printer->listing->instructions.items);
    size_t code = printer->out->size, numbers_end = code - strlen(margin_separator(printer));
    if (printer->rows)
        vector_push(printer->rows,
                    (struct listing_row){start, numbers_end, code, kind, index, (uint32_t)target});
}

void rows_write_file_line(const struct printer *printer, const char *file, uint32_t line)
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
    rows_write_file_line(printer, line->file, line->number);
    if (line->text) {
        buffer_text(out, "  ");
        buffer_text(out, line->text + strspn(line->text, " \t"));
    }
    for (size_t i = 0; i + 1 < chain->count; i++) {
        buffer_text(out, i ? ", in " : "  (inlined ");
        buffer_text(out, chain->frames[i].function ?: "[unknown]");
        if (chain->frames[i + 1].file) {
            buffer_text(out, " at ");
            rows_write_file_line(printer, chain->frames[i + 1].file, chain->frames[i + 1].line);
        }
    }
    if (chain->count > 1)
        buffer_char(out, ')');
    end_color(printer, COLOR_SOURCE);
    if (is_first && margin_best_percent(printer, line->weights) > 0) {
        struct printer compact = *printer;
        compact.number_width = 0;
        buffer_text(out, "  [line:");
        margin_write_numbers(&compact, line->weights);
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
    buffer_pad_to(out, start + BYTES_WIDTH);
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
        margin_best_percent(printer, instruction->weights) > WARM_PERCENT) {
        buffer_text(out, "  // ");
        rows_write_file_line(printer, instruction->source->frames[0].file,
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
                            : color_of_percent(margin_best_percent(printer, instruction->weights));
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

void rows_write_all(struct printer *printer)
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
