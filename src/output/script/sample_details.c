/* The fields that few events have: memory accesses, registers and BPF output. */
#include <ctype.h>

#include "arch/registers.h"
#include "base/number.h"
#include "base/quantity_text.h"
#include "output/hex_dump.h"
#include "output/script/writer.h"
#include "sample/data_source.h"

enum { NUMBER_WIDTH = 16, REGISTER_NAME_WIDTH = 5 };

/* The column widens to the longest description so far. */
static void write_data_source(struct line_writer *writer, uint64_t source)
{
    struct buffer *out = writer->out;
    size_t start = out->size, *width = &writer->history.data_source_width;
    buffer_hex(out, source, NUMBER_WIDTH);
    buffer_char(out, ' ');
    data_source_text(out, source);
    *width = MAX(*width, out->size - start);
    buffer_pad_to(out, start + *width);
}

void write_leading_details(struct line_writer *writer, field_set fields,
                           const struct sample *sample)
{
    const struct sample_details *details = sample->details;
    struct buffer *out = writer->out;
    if (fields & FIELD_DATA_SOURCE)
        write_data_source(writer, details->data_source);
    if (fields & FIELD_WEIGHT)
        buffer_unsigned(out, details->weight, NUMBER_WIDTH);
    if (fields & FIELD_INSTRUCTION_LATENCY)
        buffer_unsigned(out, details->instruction_latency, NUMBER_WIDTH);
    if (fields & FIELD_RETIRE_LATENCY)
        buffer_unsigned(out, details->weight3, NUMBER_WIDTH);
    if (fields & FIELD_CGROUP) {
        struct cgroup_paths_entry *path =
            cgroup_paths_find(&writer->history.cgroups, details->cgroup);
        buffer_char(out, ' ');
        buffer_text(out, path ? path->value : "unknown");
    }
}

void write_registers(struct line_writer *writer, const struct registers *registers)
{
    struct buffer *out = writer->out;
    const uint64_t *value = registers->values;
    if (!registers->abi)
        return;
    buffer_text(out, " ABI:");
    buffer_unsigned(out, registers->abi, 0);
    buffer_char(out, ' ');
    for (uint64_t mask = registers->mask; mask; mask &= mask - 1) {
        const char *name = register_name(writer->script->session->recording->machine,
                                         (unsigned)__builtin_ctzll(mask));
        buffer_padded(out, name ? name : "unknown", REGISTER_NAME_WIDTH);
        buffer_text(out, ":0x");
        buffer_hex(out, *value++, 0);
        buffer_char(out, ' ');
    }
}

static bool is_one_string(struct span bytes)
{
    size_t at = 0;
    while (at < bytes.size &&
           (isprint(bytes.data[at]) || bytes.data[at] == '\n' || bytes.data[at] == '\t'))
        at++;
    if (at == bytes.size)
        return false;
    while (at < bytes.size && !bytes.data[at])
        at++;
    return at == bytes.size;
}

void write_bpf_output(struct line_writer *writer, struct span raw)
{
    static const struct hex_dump_form form = {8, "      BPF output: ", "                  ", ":"};
    buffer_char(writer->out, '\n');
    hex_dump(writer->out, raw, &form);
    if (is_one_string(raw))
        buffer_format(writer->out, "      BPF string: \"%s\"\n", (const char *)raw.data);
}

void write_trailing_details(struct line_writer *writer, field_set fields,
                            const struct sample *sample)
{
    struct buffer *out = writer->out;
    if (fields & FIELD_PHYSICAL_ADDRESS)
        buffer_hex(out, sample->details->physical_address, NUMBER_WIDTH);
    if (fields & FIELD_DATA_PAGE_SIZE) {
        buffer_char(out, ' ');
        page_size_text(out, sample->details->data_page_size);
    }
    if (fields & FIELD_CODE_PAGE_SIZE) {
        buffer_char(out, ' ');
        page_size_text(out, sample->details->code_page_size);
    }
}
