#include "dwarf/symbolizer.h"

#include "base/text.h"
#include "base/text_pool.h"
#include "dwarf/companions.h"
#include "dwarf/function_index.h"
#include "dwarf/line_table.h"
#include "dwarf/unit_map.h"

/* What is known about a unit that has been asked about. */
struct unit_index {
    struct once lines_once, functions_once;
    struct line_table lines;
    _Atomic(const char *) *paths; /* by file number; NULL until needed */
    struct split_unit split;
    struct function_index functions;
};

DEFINE_HASH_MAP(chain_map, uint64_t, const struct source_chain *, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(name_map, const char *, const char *, hash_pointer, EQUAL_SCALARS)

struct symbolizer {
    struct object *object;
    struct debug_file *file;
    struct split_files split_files;
    struct unit_map unit_map;
    struct once open_once;
    _Atomic(struct unit_index *) *indexes; /* one for each of the file's units */

    pthread_mutex_t mutex; /* guards the rest, and is never held while DWARF is read */
    struct chain_map chains;
    struct name_map names;
    struct text_pool paths;
    struct arena arena;
};

struct symbolizer *symbolizer_new(const struct elf_file *file, struct object *object)
{
    struct symbolizer *symbolizer = NEW(struct symbolizer);
    symbolizer->object = object;
    symbolizer->file = debug_file_new(file);
    symbolizer->unit_map.file = symbolizer->file;
    const struct elf_file *binary = object ? object_elf(object) : NULL;
    symbolizer->split_files.binary_path = (binary ?: file)->path;
    return symbolizer;
}

static void unit_index_free(struct unit_index *index)
{
    line_table_release(&index->lines);
    function_index_release(&index->functions);
    split_unit_release(&index->split);
    free((void *)index->paths);
    free(index);
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    for (size_t i = 0; symbolizer->indexes && i < symbolizer->file->units.count; i++) {
        if (symbolizer->indexes[i])
            unit_index_free(symbolizer->indexes[i]);
    }
    free((void *)symbolizer->indexes);
    unit_map_release(&symbolizer->unit_map);
    split_files_release(&symbolizer->split_files);
    debug_file_free(symbolizer->file);
    chain_map_release(&symbolizer->chains);
    name_map_release(&symbolizer->names);
    text_pool_release(&symbolizer->paths);
    arena_release(&symbolizer->arena);
    free(symbolizer);
}

/* Threads that arrive together each take a section to inflate rather than wait for the first. */
static void open_file(struct symbolizer *symbolizer)
{
    struct debug_file *file = symbolizer->file;
    for (size_t kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        cached_section_prepare(&file->sections[kind]);
    if (once_begin(&symbolizer->open_once)) {
        file->supplement = supplement_open(file, symbolizer->object);
        debug_file_list_units(file);
        symbolizer->indexes = NEW_ARRAY(_Atomic(struct unit_index *), file->units.count + 1);
        once_end(&symbolizer->open_once);
    }
}

static void read_lines(struct unit_index *index, struct unit *unit)
{
    line_table_read(&index->lines, unit);
    index->paths = NEW_ARRAY(_Atomic(const char *), index->lines.files.count + 1);
    once_end(&index->lines_once);
}

static struct unit_index *index_unit(struct symbolizer *symbolizer, size_t number)
{
    struct unit *unit = symbolizer->file->units.items[number];
    struct unit_index *index = symbolizer->indexes[number];
    if (!index) {
        AUTO_FREE struct unit_index *made = NEW(struct unit_index);
        if (atomic_compare_exchange_strong(&symbolizer->indexes[number], &index, made))
            index = TAKE(made);
    }
    /* While one thread reads the lines, the next reads the functions. */
    if (once_try_begin(&index->lines_once))
        read_lines(index, unit);
    if (once_begin(&index->functions_once)) {
        index->split = split_unit_open(&symbolizer->split_files, unit);
        function_index_read(&index->functions, index->split.unit ?: unit);
        once_end(&index->functions_once);
    }
    if (once_begin(&index->lines_once))
        read_lines(index, unit);
    return index;
}

static const char *file_path(struct symbolizer *symbolizer, struct unit_index *index, uint32_t file)
{
    if (file >= index->lines.files.count)
        return NULL;
    const char *known = index->paths[file];
    CLEANUP(buffer_release) struct buffer path = {0};
    if (known || !line_table_path(&index->lines, file, &path))
        return known;
    LOCK_SCOPE(&symbolizer->mutex);
    known = text_pool_intern(&symbolizer->paths,
                             text_printable(&symbolizer->arena, buffer_string(&path)), NULL);
    index->paths[file] = known;
    return known;
}

static const char *shown_name(struct symbolizer *symbolizer, const char *name)
{
    if (!name || !*name)
        return NULL;
    {
        LOCK_SCOPE(&symbolizer->mutex);
        struct name_map_entry *known = name_map_find(&symbolizer->names, name);
        if (known)
            return known->value;
    }
    const char *shown = symbolizer->object ? object_demangle(symbolizer->object, name) : NULL;
    LOCK_SCOPE(&symbolizer->mutex);
    shown = shown ?: text_printable(&symbolizer->arena, name);
    name_map_insert(&symbolizer->names, name, NULL)->value = shown;
    return shown;
}

typedef VECTOR(struct source_frame) source_frame_list;

static void list_frames(struct symbolizer *symbolizer, uint64_t address, source_frame_list *frames)
{
    open_file(symbolizer);
    const struct address_range *range = unit_map_find(&symbolizer->unit_map, address);
    if (!range)
        return;
    struct unit_index *index = index_unit(symbolizer, range->value);
    const struct line_row *row = line_table_find(&index->lines, address);
    struct source_frame frame = {0};
    if (row)
        frame = (struct source_frame){NULL, file_path(symbolizer, index, row->file), row->line,
                                      row->discriminator};
    const struct scope *scopes, *scope = function_index_find(&index->functions, address, &scopes);
    if (!scope && row)
        vector_push(frames, frame);
    for (; scope; scope = &scopes[scope->parent]) {
        const char *name = unit_function_name(index->functions.unit, scope->entry_offset);
        frame.function = shown_name(symbolizer, name);
        vector_push(frames, frame);
        if (!scope->depth)
            break;
        frame = (struct source_frame){NULL, file_path(symbolizer, index, scope->call_file),
                                      scope->call_line, scope->call_discriminator};
    }
}

const struct source_chain *symbolizer_find(struct symbolizer *symbolizer, uint64_t address)
{
    {
        LOCK_SCOPE(&symbolizer->mutex);
        struct chain_map_entry *known = chain_map_find(&symbolizer->chains, address);
        if (known)
            return known->value;
    }
    AUTO_VECTOR source_frame_list frames = {0};
    if (debug_file_holds_code(symbolizer->file, address))
        list_frames(symbolizer, address, &frames);

    LOCK_SCOPE(&symbolizer->mutex);
    struct chain_map_entry *entry = chain_map_insert(&symbolizer->chains, address, NULL);
    if (!entry->value) {
        struct source_chain *chain =
            arena_alloc(&symbolizer->arena, sizeof *chain + frames.count * sizeof *frames.items);
        VECTOR_FOR_EACH (frame, &frames)
            chain->frames[chain->count++] = *frame;
        entry->value = chain;
    }
    return entry->value;
}
