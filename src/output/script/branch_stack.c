/* brstack, brstacksym and brstackoff: FROM/TO/PREDICTION/TRANSACTION/ABORT/CYCLES/TYPE/SPECULATION.
 */
#include "output/branch_names.h"
#include "output/script/writer.h"
#include "task/address_space.h"

enum { MOST_ENTRY_BYTES = 2 * (3 + ADDRESS_DIGITS) + COPY_STEP };

static void spell_flags(struct buffer *scratch, const struct branch_entry *entry,
                        struct branch_flags_text *spelt)
{
    struct branch_info info = branch_entry_info(entry);
    size_t start = scratch->size;
    buffer_text(scratch, info.predicted ? "/P" : info.mispredicted || info.not_taken ? "/M" : "/-");
    buffer_text(scratch, info.not_taken ? "N" : "");
    buffer_text(scratch, info.in_transaction ? "/X" : "/-");
    buffer_text(scratch, info.aborted ? "/A/" : "/-/");
    buffer_unsigned(scratch, info.cycles, 0);
    buffer_char(scratch, '/');
    buffer_text(scratch, branch_type_label(info));
    buffer_char(scratch, '/');
    buffer_text(scratch, info.speculation ? branch_speculation_label(info) : "-");
    buffer_char(scratch, ' ');
    *spelt = (struct branch_flags_text){entry->flags, (uint8_t)(scratch->size - start)};
    memcpy(spelt->text, scratch->data + start, spelt->size);
    scratch->size = start;
}

static inline const struct branch_flags_text *flags_text(struct line_writer *writer,
                                                         const struct branch_entry *entry)
{
    uint64_t slot = (entry->flags >> 4) + (entry->flags >> BRANCH_ENTRY_TYPE_SHIFT) * 37 +
                    (entry->flags & 1) * (BRANCH_FLAGS_SLOTS / 2);
    struct branch_flags_text *spelt = &writer->branch_flags[slot % BRANCH_FLAGS_SLOTS];
    if (UNLIKELY(spelt->flags != entry->flags || !spelt->size))
        spell_flags(writer->out, entry, spelt);
    return spelt;
}

static inline char *put_end(char *to, char separator, uint64_t address)
{
    *to++ = separator;
    *to++ = '0';
    *to++ = 'x';
    return put_hex(to, address);
}

/* What the tools for profile-guided optimization ask for, by the gigabyte. */
static void write_bare_addresses(struct line_writer *writer, const struct sample *sample)
{
    struct buffer *out = writer->out;
    for (size_t i = 0; i < sample->branch_count; i++) {
        const struct branch_entry *entry = &sample->branches[i];
        const struct branch_flags_text *flags = flags_text(writer, entry);
        char *to = buffer_room(out, MOST_ENTRY_BYTES);
        to = put_end(put_end(to, ' ', entry->from), '/', entry->to);
        memcpy(to, flags->text, sizeof flags->text);
        out->size = (size_t)(to - out->data) + flags->size;
    }
}

/* The kernel and its modules count from where they were loaded. */
static uint64_t offset_in_binary(const struct line_writer *writer, const struct task *task,
                                 location_id location, uint64_t address)
{
    const struct mapping *mapping = address_space_find(task->kernel_space, address);
    const struct location *mapped = place_mapped(&writer->script->place_style, location);
    if (mapping && mapped && mapping->object == mapped->key.object)
        return address - mapping->start;
    return place_file_address(&writer->script->place_style, location, address);
}

static void write_end(struct line_writer *writer, const struct event_plan *plan,
                      const struct task *task, char separator, location_id location,
                      uint64_t address)
{
    struct buffer *out = writer->out;
    if (plan->branch_ends->fields & FIELD_SYMBOL) {
        if (separator != ' ')
            buffer_char(out, separator);
    } else {
        if (!(plan->fields & FIELD_BRANCHES))
            address = offset_in_binary(writer, task, location, address);
        char *to = put_end(buffer_room(out, MOST_ENTRY_BYTES), separator, address);
        out->size = (size_t)(to - out->data);
    }
    place_append(out, plan->branch_ends, location, 0);
}

void write_branch_stack(struct line_writer *writer, const struct event_plan *plan,
                        const struct sample *sample)
{
    if (!branch_fields_need_locations(plan->fields)) {
        write_bare_addresses(writer, sample);
        return;
    }
    for (size_t i = 0; i < sample->branch_count; i++) {
        const struct branch_entry *entry = &sample->branches[i];
        write_end(writer, plan, sample->task, ' ', sample->resolved_branches[i].from, entry->from);
        write_end(writer, plan, sample->task, '/', sample->resolved_branches[i].to, entry->to);
        const struct branch_flags_text *flags = flags_text(writer, entry);
        buffer_append(writer->out, flags->text, flags->size);
    }
}
