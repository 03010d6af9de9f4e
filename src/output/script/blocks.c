/* brstackinsn and its kin: from the oldest branch on, every instruction up to the sample's. */
#include <inttypes.h>

#include "base/number.h"
#include "output/script/writer.h"
#include "pipeline/resolver.h"

enum { MOST_BLOCK_BYTES = 16384, UNBOUNDED_BLOCK_BYTES = 128, BRANCH_TEXT_WIDTH = 30 };

struct walk {
    struct line_writer *writer;
    const struct sample *sample;
    field_set fields;
    const struct symbol *symbol; /* of the last label */
    unsigned total_cycles;
};

struct step {
    uint64_t address;
    location_id location;
    const struct decoded *decoded;
};

static struct step step_at(const struct walk *walk, uint64_t address)
{
    struct line_writer *writer = walk->writer;
    location_id location =
        resolver_locate(writer->worker->resolver, walk->sample->task, CPU_MODE_UNKNOWN, address);
    return (struct step){address, location,
                         line_writer_decode(writer, walk->sample, location, address)};
}

static void write_label(struct walk *walk, const struct step *step)
{
    const struct place_style *style = &walk->writer->script->place_style;
    const struct symbol *symbol = place_symbol(style, step->location);
    struct buffer *out = walk->writer->out;
    if (!symbol || symbol == walk->symbol)
        return;
    walk->symbol = symbol;
    uint64_t offset = place_mapped(style, step->location)->key.offset - symbol->start;
    buffer_char(out, '\t');
    buffer_text(out, symbol_name(symbol));
    if (offset) {
        buffer_char(out, '+');
        buffer_unsigned(out, offset, 0);
    }
    buffer_char(out, ':');
    if (walk->fields & FIELD_SOURCE_LINE)
        place_source_line(out, style, step->location, "\t");
    buffer_char(out, '\n');
}

static void write_outcome(struct walk *walk, struct branch_info info, unsigned instruction_count)
{
    struct buffer *out = walk->writer->out;
    buffer_text(out, "\t#");
    buffer_text(out, info.predicted ? " PRED" : "");
    buffer_text(out, info.mispredicted ? " MISPRED" : "");
    buffer_text(out, info.in_transaction ? " INTX" : "");
    buffer_text(out, info.aborted ? " ABORT" : "");
    walk->total_cycles += info.cycles;
    if (info.cycles)
        buffer_format(out, " %u cycles [%u]", info.cycles, walk->total_cycles);
    if (info.cycles && instruction_count)
        buffer_format(out, " %.2f IPC", (double)((float)instruction_count / (float)info.cycles));
}

/* `branch` is the entry that this instruction took, or NULL. */
static void write_step(struct walk *walk, const struct step *step,
                       const struct branch_entry *branch, unsigned instruction_count)
{
    struct buffer *out = walk->writer->out;
    write_label(walk, step);
    buffer_char(out, '\t');
    buffer_zero_padded_hex(out, step->address, ADDRESS_DIGITS);
    buffer_char(out, '\t');
    size_t column_end = out->size + BRANCH_TEXT_WIDTH;
    if (walk->fields & FIELD_BLOCK_DISASSEMBLY) {
        buffer_text(out, step->decoded->text);
    } else {
        write_code_bytes(walk->writer, step->decoded->bytes);
        buffer_char(out, ' ');
    }
    if (branch)
        buffer_pad_to(out, column_end);
    if (walk->fields & FIELD_BLOCK_SIZES) {
        buffer_text(out, "\tilen: ");
        buffer_unsigned(out, step->decoded->bytes.size, 0);
    }
    if (branch)
        write_outcome(walk, branch_entry_info(branch), instruction_count);
    buffer_char(out, '\n');
    if (walk->fields & FIELD_SOURCE_CODE)
        write_source_code(walk->writer, walk->sample->origin.tid, step->location);
}

/* Says why, if the code from `first` to `last` cannot be listed. */
static bool is_listable(const struct walk *walk, uint64_t first, uint64_t last)
{
    struct buffer *out = walk->writer->out;
    if (!first || !last)
        return false;
    if ((first ^ last) >> 63)
        buffer_format(out, "\tblock %" PRIx64 "-%" PRIx64 " transfers between kernel and user\n",
                      first, last);
    else if (last - first > MOST_BLOCK_BYTES)
        buffer_format(out, "\tblock %" PRIx64 "-%" PRIx64 " (%" PRId64 ") too long to dump\n",
                      first, last, (int64_t)(last - first));
    else if (!step_at(walk, first).decoded->bytes.size)
        buffer_format(out, "\tcannot fetch code for block at %" PRIx64 "-%" PRIx64 "\n", first,
                      last);
    else
        return true;
    return false;
}

static void write_block(struct walk *walk, uint64_t first, const struct branch_entry *branch,
                        bool has_known_start)
{
    if (!is_listable(walk, first, branch->from))
        return;
    for (uint64_t address = first, count = 1; address - first <= branch->from - first; count++) {
        struct step step = step_at(walk, address);
        bool is_last = address == branch->from;
        if (!step.decoded->bytes.size)
            break;
        write_step(walk, &step, is_last ? branch : NULL, has_known_start ? (unsigned)count : 0);
        if (is_last)
            return;
        address += step.decoded->bytes.size;
    }
    buffer_text(walk->writer->out, "\tmismatch of LBR data and executable\n");
}

/* The branch stack may have stopped a little before the sample was taken. */
static void write_final_block(struct walk *walk, uint64_t first)
{
    uint64_t ip = walk->sample->ip, last = ip < first ? first + UNBOUNDED_BLOCK_BYTES : ip;
    if (!is_listable(walk, first, last))
        first = last = ip;
    for (uint64_t address = first; address - first <= last - first;) {
        struct step step = step_at(walk, address);
        if (!step.decoded->bytes.size)
            return;
        write_step(walk, &step, NULL, 0);
        if (step.decoded->always_branches && address != ip) {
            buffer_text(walk->writer->out, "\t... not reaching sample ...\n");
            return;
        }
        address += step.decoded->bytes.size;
    }
}

void write_blocks(struct line_writer *writer, field_set fields, const struct sample *sample)
{
    struct walk walk = {writer, sample, fields};
    const struct branch_entry *branches = sample->branches;
    size_t most_blocks = writer->script->options->most_blocks;
    size_t count = most_blocks ? MIN(sample->branch_count, most_blocks + 1) : sample->branch_count;
    if (!count)
        return;
    buffer_char(writer->out, '\n');
    write_block(&walk, branches[count - 1].from, &branches[count - 1], false);
    for (size_t i = count - 1; i > 0; i--)
        write_block(&walk, branches[i].to, &branches[i - 1], true);
    if (branches->to && branches->from != sample->ip && !branch_entry_info(branches).aborted)
        write_final_block(&walk, branches->to);
}
