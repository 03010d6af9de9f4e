#include "dwarf/companions.h"

#include "base/log.h"
#include "base/text.h"
#include "sample/build_id.h"

/* Where a unit's share of each section of a package starts. */
struct contributions {
    uint64_t info, abbreviations, texts, ranges;
};

static char *path_beside(const char *path, const char *name)
{
    return text_format("%.*s%s", (int)(text_base_name(path) - path), path, name);
}

static struct cursor named_section(const struct debug_file *file, const char *name)
{
    const struct elf_section *section = elf_file_section(file->elf, name);
    return cursor_over(section ? section->bytes : (struct span){0}, file->elf->swap);
}

struct supplement_link {
    const char *name;
    struct build_id id;
};

/* DWARF 5's form, which the supplement itself has too, with an empty name. */
static struct supplement_link read_standard_link(const struct debug_file *file)
{
    struct cursor cursor = named_section(file, ".debug_sup");
    cursor_skip(&cursor, sizeof(uint16_t) + 1); /* its version, and which end this is */
    const char *name = cursor_text(&cursor);
    return (struct supplement_link){name,
                                    build_id_from(cursor_take(&cursor, cursor_uleb128(&cursor)))};
}

/* It has no build ID, so it can only be where the link says. */
static struct debug_file *open_standard_supplement(const struct debug_file *file,
                                                   const struct supplement_link *link)
{
    AUTO_FREE char *real_path = realpath(file->elf->path, NULL);
    AUTO_FREE char *path =
        path_beside(link->name[0] == '/' ? "" : real_path ?: file->elf->path, link->name);
    CLEANUP(debug_file_freep) struct debug_file *candidate = debug_file_open(path);
    if (!candidate)
        return NULL;
    struct build_id id = read_standard_link(candidate).id;
    return build_id_equal(&id, &link->id) ? TAKE(candidate) : NULL;
}

struct debug_file *supplement_open(const struct debug_file *file, struct object *object)
{
    struct cursor cursor = named_section(file, ".gnu_debugaltlink");
    struct supplement_link link = {cursor_text(&cursor)};
    link.id = build_id_from(cursor_take(&cursor, cursor_remaining(&cursor)));
    if (cursor.failed)
        link = read_standard_link(file);
    if (!*link.name)
        return NULL;
    struct debug_file *found =
        cursor.failed ? open_standard_supplement(file, &link)
        : object      ? debug_file_adopt(object_open_related_file(object, &link.id, link.name))
                      : NULL;
    if (!found)
        log_warning("%s: its dwz file %s is missing or from another build, so some inlined "
                    "functions have no name; install it",
                    file->elf->path, link.name);
    return found;
}

/* The row, from 1, that a package's hash table gives for `id`; 0 if there is none. */
static uint32_t find_package_row(struct span ids, struct span rows, bool swap, uint64_t id)
{
    uint64_t count = rows.size / sizeof(uint32_t), mask = count - 1;
    uint64_t slot = id & mask, step = (id >> 32 & mask) | 1;
    for (uint64_t tries = 0; tries < count; tries++, slot = (slot + step) & mask) {
        uint32_t row = load_u32(rows.data + slot * sizeof row, swap);
        if (!row || load_u64(ids.data + slot * sizeof id, swap) == id)
            return row;
    }
    return 0;
}

static bool find_in_package(struct debug_file *package, uint64_t id, struct contributions *found)
{
    struct cursor index = debug_file_cursor(package, DEBUG_CU_INDEX, sizeof(uint32_t));
    uint32_t column_count = cursor_u32(&index), unit_count = cursor_u32(&index);
    uint32_t slot_count = cursor_u32(&index);
    struct span ids = cursor_take_array(&index, slot_count, sizeof(uint64_t));
    struct span rows = cursor_take_array(&index, slot_count, sizeof(uint32_t));
    uint32_t row = index.failed ? 0 : find_package_row(ids, rows, index.swap, id);
    if (!row || row > unit_count)
        return false;
    /* Row 0 says which section each column is for. */
    struct cursor offsets = index;
    cursor_take_array(&offsets, (uint64_t)row * column_count, sizeof(uint32_t));
    for (uint32_t column = 0; column < column_count && !offsets.failed; column++) {
        uint32_t section = cursor_u32(&index), offset = cursor_u32(&offsets);
        if (section == DW_SECT_INFO)
            found->info = offset;
        else if (section == DW_SECT_ABBREV)
            found->abbreviations = offset;
        else if (section == DW_SECT_STR_OFFSETS)
            found->texts = offset;
        else if (section == DW_SECT_RNGLISTS)
            found->ranges = offset;
    }
    return !offsets.failed;
}

/* The first compile unit from `at.info` on, if it belongs to the skeleton. */
static struct unit *open_unit(struct debug_file *file, struct unit *skeleton,
                              struct contributions at)
{
    struct unit *unit;
    while ((unit = unit_new(file, at.info)) && unit->type == DW_UT_split_type) {
        at.info = unit->end_offset;
        unit_free(unit);
    }
    if (!unit)
        return NULL;
    unit->skeleton = skeleton;
    unit->abbreviations_offset += at.abbreviations;
    unit->texts_base = at.texts;
    if (unit->encoding.version >= 5) { /* these tables then have headers */
        unsigned length_size = unit->encoding.offset_size == 8 ? 12 : 4;
        unit->texts_base += length_size + 4;
        unit->ranges_base = at.ranges + length_size + 8;
    }
    unit_read_root(unit, NULL);
    if (unit->split_id == skeleton->split_id)
        return unit;
    unit_free(unit);
    return NULL;
}

static struct unit *open_in_package(struct split_files *files, struct unit *skeleton)
{
    if (once_begin(&files->package_once)) {
        AUTO_FREE char *beside_binary = text_format("%s.dwp", files->binary_path);
        AUTO_FREE char *beside_debug_file = text_format("%s.dwp", skeleton->file->elf->path);
        files->package = debug_file_open(beside_binary) ?: debug_file_open(beside_debug_file);
        once_end(&files->package_once);
    }
    struct contributions at = {0};
    if (!files->package || !find_in_package(files->package, skeleton->split_id, &at))
        return NULL;
    return open_unit(files->package, skeleton, at);
}

struct split_unit split_unit_open(struct split_files *files, struct unit *skeleton)
{
    struct entry root;
    unit_read_root(skeleton, &root);
    const char *name = entry_text(skeleton, &root, ATTRIBUTE_SPLIT_NAME);
    struct unit *unit = name ? open_in_package(files, skeleton) : NULL;
    if (!name || unit)
        return (struct split_unit){unit};

    const char *directory = entry_text(skeleton, &root, ATTRIBUTE_DIRECTORY);
    CLEANUP(text_list_release) text_list paths = {0};
    vector_push(&paths, directory && *name != '/' ? text_format("%s/%s", directory, name)
                                                  : text_copy(name));
    vector_push(&paths, path_beside(files->binary_path, name));
    vector_push(&paths, path_beside(files->binary_path, text_base_name(name)));
    VECTOR_FOR_EACH (path, &paths) {
        CLEANUP(debug_file_freep) struct debug_file *file = debug_file_open(*path);
        if (file && (unit = open_unit(file, skeleton, (struct contributions){0})))
            return (struct split_unit){unit, TAKE(file)};
    }
    if (!atomic_exchange(&files->has_warned, true))
        log_warning("%s: some of its .dwo files are missing or from another build, so inlined "
                    "functions may not show; put them or its .dwp file beside it",
                    files->binary_path);
    return (struct split_unit){0};
}

void split_unit_release(struct split_unit *split)
{
    unit_free(split->unit);
    debug_file_freep(&split->file);
}

void split_files_release(struct split_files *files)
{
    debug_file_freep(&files->package);
}
