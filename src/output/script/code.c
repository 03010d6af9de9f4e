/* The code at a sample: the instruction's size, bytes and text, and its line of source. */
#include "base/number.h"
#include "dwarf/source.h"
#include "output/script/writer.h"
#include "pipeline/resolver.h"
#include "view/code_name.h"

enum { LINE_NUMBER_WIDTH = 8 };

static void name_target(struct line_writer *writer, const struct sample *sample, uint64_t target)
{
    const struct place_style *style = &writer->script->place_style;
    location_id location =
        resolver_locate(writer->worker->resolver, sample->task, CPU_MODE_UNKNOWN, target);
    const struct symbol *symbol = place_symbol(style, location);
    if (!symbol)
        return;
    uint64_t offset = place_mapped(style, location)->key.offset - symbol->start;
    buffer_text(&writer->disassembly, " <");
    code_name_format(&writer->disassembly, symbol_name(symbol), offset);
    buffer_char(&writer->disassembly, '>');
}

/* Its text, if any, is in the writer's `disassembly`. */
static struct decoded decode(struct line_writer *writer, const struct sample *sample,
                             const struct location_key *key, uint64_t address)
{
    struct disassembler *disassembler = writer->script->disassembler;
    struct span code = object_code(key->object, key->offset);
    struct decoded decoded = {address};
    if (!code.size)
        return decoded;
    enum instruction_set isa = sample->isa && address == sample->ip
                                   ? sample->isa
                                   : object_instruction_set(key->object, key->offset);
    struct disassembly result = {.instruction = instruction_classify(isa, code, address)};
    if (disassembler) {
        disassembler_decode(disassembler, writer->worker->number, isa, code, address, &result);
        writer->disassembly.size = 0;
        buffer_text(&writer->disassembly, result.text);
        if (result.target_at)
            name_target(writer, sample, result.instruction.target);
        decoded.text = buffer_string(&writer->disassembly);
    }
    enum instruction_kind kind = result.instruction.kind;
    decoded.bytes = (struct span){code.data, MIN(result.instruction.size, code.size)};
    decoded.always_branches = !result.instruction.is_conditional && kind >= INSTRUCTION_JUMP &&
                              kind <= INSTRUCTION_RETURN;
    return decoded;
}

const struct decoded *line_writer_decode(struct line_writer *writer, const struct sample *sample,
                                         location_id location, uint64_t address)
{
    const struct decoded **known = vector_at_grown(&writer->instructions, location);
    bool depends_on_address =
        writer->script->used_fields & (FIELD_DISASSEMBLY | FIELD_BLOCK_DISASSEMBLY);
    if (*known && ((*known)->address == address || !depends_on_address))
        return *known;
    const struct location *mapped = place_mapped(&writer->script->place_style, location);
    writer->uncached =
        mapped ? decode(writer, sample, &mapped->key, address) : (struct decoded){address};
    if (!*known) {
        struct decoded *kept = arena_copy(&writer->arena, &writer->uncached, sizeof *kept);
        kept->text = kept->text ? arena_string(&writer->arena, kept->text) : NULL;
        *known = kept;
    }
    return &writer->uncached;
}

void write_code_bytes(struct line_writer *writer, struct span bytes)
{
    buffer_text(writer->out, "insn:");
    for (size_t i = 0; i < bytes.size; i++) {
        buffer_char(writer->out, ' ');
        buffer_zero_padded_hex(writer->out, bytes.data[i], 2);
    }
}

void write_instruction(struct line_writer *writer, field_set fields, const struct sample *sample)
{
    const struct decoded *decoded =
        line_writer_decode(writer, sample, sample->location, sample->ip);
    struct buffer *out = writer->out;
    if (fields & FIELD_INSTRUCTION_SIZE) {
        buffer_text(out, " ilen: ");
        buffer_unsigned(out, decoded->bytes.size, 0);
    }
    if (fields & FIELD_INSTRUCTION && decoded->bytes.size) {
        buffer_char(out, ' ');
        write_code_bytes(writer, decoded->bytes);
    }
    if (fields & FIELD_DISASSEMBLY && decoded->bytes.size) {
        buffer_text(out, "\t\t");
        buffer_text(out, decoded->text);
    }
}

void write_source_code(struct line_writer *writer, int32_t tid, location_id location)
{
    struct location *mapped = place_mapped(&writer->script->place_style, location);
    const struct source_chain *chain = mapped ? location_source(mapped) : NULL;
    if (!chain || !chain->count || !chain->frames[0].file)
        return;
    const struct source_frame *frame = chain->frames;
    struct thread_history *thread =
        &thread_histories_insert(&writer->history.threads, tid, NULL)->value;
    if (thread->source_file && thread->source_line == frame->line &&
        text_equal(thread->source_file, frame->file))
        return;
    thread->source_file = frame->file;
    thread->source_line = frame->line;
    const char *code = source_texts_line(writer->script->source_texts, frame->file, frame->line);
    if (!code)
        return;
    buffer_char(writer->out, '|');
    buffer_unsigned(writer->out, frame->line, -LINE_NUMBER_WIDTH);
    buffer_char(writer->out, ' ');
    buffer_text(writer->out, code);
    buffer_char(writer->out, '\n');
}
