#include "capture/record/address_filter.h"

#include <errno.h>
#include <inttypes.h>

#include "base/number.h"
#include "capture/record/kernel_symbols.h"
#include "object/elf_file.h"

struct filter_part {
    const char *action, *start, *size, *file; /* the last two may be NULL */
};

static char *take_word(const char **text, const char *ends, struct arena *arena)
{
    *text += strspn(*text, " ");
    size_t length = strcspn(*text, ends);
    char *word = arena_text(arena, *text, length);
    *text += length;
    *text += strspn(*text, " ");
    return word;
}

static struct error *parse_part(const char **text, struct arena *arena, struct filter_part *part)
{
    *part = (struct filter_part){take_word(text, " ,", arena)};
    part->start = take_word(text, " ,/@", arena);
    if (!text_equal(part->action, "filter") && !text_equal(part->action, "start") &&
        !text_equal(part->action, "stop") && !text_equal(part->action, "tracestop"))
        return error_new("'%s' is not filter, start, stop or tracestop", part->action);
    if (**text == '/') {
        ++*text;
        part->size = take_word(text, " ,@", arena);
    }
    if (**text == '@') {
        ++*text;
        part->file = take_word(text, " ,", arena);
    }
    *text += strspn(*text, " ,");
    return *part->start ? NULL : error_new("%s needs an address or a symbol", part->action);
}

static struct error *find_in_file(const struct elf_file *file, const char *name,
                                  struct kernel_range *range)
{
    const struct elf_section *table =
        elf_file_section_of_type(file, SHT_SYMTAB) ?: elf_file_section_of_type(file, SHT_DYNSYM);
    const struct elf_section *names = table ? elf_file_linked_section(file, table) : NULL;
    uint64_t thumb_bit = file->header.e_machine == EM_ARM ? 1 : 0;
    *range = (struct kernel_range){0};
    for (size_t i = 0; names && i < elf_file_symbol_count(file, table); i++) {
        GElf_Sym symbol = elf_file_symbol(file, table, i);
        uint64_t address = symbol.st_value & ~thumb_bit;
        const GElf_Phdr *segment = elf_file_segment_at_address(file, address);
        if (!symbol.st_shndx || !segment ||
            !text_equal(elf_string(names->bytes, symbol.st_name), name))
            continue;
        uint64_t offset = address - segment->p_vaddr + segment->p_offset;
        if (range->end && range->start != offset)
            return error_new("%s has several symbols named %s; give an offset", file->path, name);
        *range = (struct kernel_range){offset, offset + MAX(symbol.st_size, 1U)};
    }
    return range->end ? NULL : error_new("%s has no symbol %s", file->path, name);
}

static struct error *find(const struct kernel *kernel, const struct elf_file *file,
                          const char *name, struct kernel_range *range)
{
    bool is_all = text_equal(name, "*");
    if (file && !is_all)
        return find_in_file(file, name, range);
    if (file)
        *range = (struct kernel_range){0, file->bytes.size};
    else if (is_all ? !kernel_find_text(kernel, range) : !kernel_find_symbol(kernel, name, range))
        return error_new("the kernel shows no symbol %s; for a program's, add @ FILE", name);
    return NULL;
}

static struct error *resolve_part(const struct kernel *kernel, const struct filter_part *part,
                                  struct buffer *out)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    AUTO_FREE char *path = part->file ? realpath(part->file, NULL) : NULL;
    if (part->file && !path)
        return error_system(errno, "%s", part->file);
    if (path)
        TRY(elf_file_open(path, &file));
    struct kernel_range range = {0}, last;
    uint64_t size;
    if (!number_parse(part->start, &range.start))
        TRY(find(kernel, file, part->start, &range));
    if (part->size && number_parse(part->size, &size)) {
        range.end = range.start + size;
    } else if (part->size) {
        TRY(find(kernel, file, part->size, &last));
        range.end = last.end;
    }
    bool is_point = text_equal(part->action, "start") || text_equal(part->action, "stop");
    if (!is_point && range.end <= range.start)
        return error_new("%s %s needs a size, as in %s 0x1000/0x200", part->action, part->start,
                         part->action);
    buffer_format(out, "%s%s 0x%" PRIx64, out->size ? "," : "",
                  text_equal(part->action, "tracestop") ? "stop" : part->action, range.start);
    if (!is_point)
        buffer_format(out, "/0x%" PRIx64, range.end - range.start);
    if (path)
        buffer_format(out, "@%s", path);
    return NULL;
}

struct error *address_filter_resolve(const struct kernel *kernel, struct event_selection *selection,
                                     struct selected_event *event)
{
    struct arena *arena = &selection->catalog.arena;
    CLEANUP(buffer_release) struct buffer resolved = {0};
    if (!event->filter)
        return NULL;
    for (const char *text = event->filter; *text;) {
        struct filter_part part;
        TRY(parse_part(&text, arena, &part));
        TRY(resolve_part(kernel, &part, &resolved));
    }
    event->filter = arena_text(arena, buffer_string(&resolved), resolved.size);
    return NULL;
}
