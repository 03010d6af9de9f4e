#include "unwind/tables.h"

#include "base/text.h"
#include "unwind/exidx.h"
#include "unwind/frame_table.h"

struct tables {
    struct frame_table eh_frame, debug_frame;
    struct once debug_once; /* the debug file is looked for only when .eh_frame fails */
};

static void *make_tables(struct object *object)
{
    struct tables *tables = NEW(struct tables);
    tables->eh_frame = frame_table_of_eh_frame(object_elf(object));
    return tables;
}

static void destroy_tables(void *attachment)
{
    struct tables *tables = attachment;
    frame_table_release(&tables->eh_frame);
    frame_table_release(&tables->debug_frame);
    free(tables);
}

/* The table that has an entry for the place, or NULL. */
static const struct frame_table *find_entry(struct object *object, uint64_t offset,
                                            uint64_t *address, struct frame_entry *entry)
{
    if (!object_offset_to_address(object, offset, address))
        return NULL;
    struct tables *tables =
        object_attachment(object, OBJECT_SLOT_UNWIND, make_tables, destroy_tables);
    if (frame_table_find(&tables->eh_frame, *address, entry))
        return &tables->eh_frame;
    if (once_begin(&tables->debug_once)) {
        tables->debug_frame = frame_table_of_debug_frame(object_elf(object));
        if (!tables->debug_frame.entries.section)
            tables->debug_frame = frame_table_of_debug_frame(object_dwarf_elf(object));
        once_end(&tables->debug_once);
    }
    return frame_table_find(&tables->debug_frame, *address, entry) ? &tables->debug_frame : NULL;
}

bool object_frame_rule(struct object *object, uint64_t offset, struct rule *rule)
{
    uint64_t address;
    struct frame_entry entry;
    const struct frame_table *table = find_entry(object, offset, &address, &entry);
    return table && frame_entry_rule(table, &entry, address, rule);
}

bool object_has_frame_entry(struct object *object, uint64_t offset)
{
    uint64_t address;
    struct frame_entry entry;
    return find_entry(object, offset, &address, &entry);
}

static bool find_exidx_entry(struct object *object, uint64_t offset, uint64_t *address,
                             struct exidx_entry *entry)
{
    const struct elf_file *file = object_elf(object);
    return file && object_offset_to_address(object, offset, address) &&
           exidx_find(file, *address, entry);
}

bool object_exidx_rule(struct object *object, uint64_t offset, struct rule *rule)
{
    uint64_t address;
    struct exidx_entry entry;
    return find_exidx_entry(object, offset, &address, &entry) &&
           exidx_rule(object_elf(object), &entry, rule);
}

bool object_find_function_bounds(struct object *object, uint64_t offset, uint64_t *start,
                                 uint64_t *end)
{
    uint64_t address;
    struct frame_entry frame;
    struct exidx_entry indexed;
    if (find_entry(object, offset, &address, &frame))
        indexed = (struct exidx_entry){frame.start, frame.end};
    else if (!find_exidx_entry(object, offset, &address, &indexed))
        return false;
    *start = offset - (address - indexed.start);
    *end = offset + (indexed.end - address);
    return true;
}

bool object_is_stub(struct object *object, uint64_t offset)
{
    const struct elf_file *file = object_elf(object);
    for (size_t i = 0; file && i < file->sections.count; i++) {
        const struct elf_section *section = &file->sections.items[i];
        if (offset - section->header.sh_offset < section->bytes.size)
            return text_starts_with(section->name, ".plt") || text_equal(section->name, ".iplt");
    }
    return false;
}
