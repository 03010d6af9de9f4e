#include "output/script/place_text.h"

#include "dwarf/source.h"
#include "object/object.h"

#define UNKNOWN "[unknown]"
#define SOURCE_LINE_PREFIX "\n  "

/* A place while its text is being made. */
struct draft {
    const struct place_style *style;
    field_set fields;
    location_id location;
    struct buffer *text;
    VECTOR(uint32_t) address_offsets;
    bool is_last_frame;
};

struct location *place_mapped(const struct place_style *style, location_id location)
{
    struct location *found = location ? location_table_get(style->locations, location) : NULL;
    return found && found->key.object ? found : NULL;
}

const struct symbol *place_symbol(const struct place_style *style, location_id location)
{
    struct location *mapped = place_mapped(style, location);
    return mapped ? location_symbol(mapped) : NULL;
}

const char *place_binary_name(const struct place_style *style, location_id location)
{
    const struct location *mapped = place_mapped(style, location);
    return mapped ? object_name(mapped->key.object) : UNKNOWN;
}

static bool is_in_kernel(const struct object *object)
{
    enum object_kind kind = object_kind(object);
    return kind == OBJECT_KERNEL || kind == OBJECT_MODULE || kind == OBJECT_KERNEL_CODE;
}

uint64_t place_file_address(const struct place_style *style, location_id location,
                            uint64_t fallback)
{
    const struct location *mapped = place_mapped(style, location);
    uint64_t address;
    if (!mapped)
        return fallback;
    bool is_converted = !is_in_kernel(mapped->key.object) &&
                        object_offset_to_address(mapped->key.object, mapped->key.offset, &address);
    return is_converted ? address : mapped->key.offset;
}

static void put_source_line(struct buffer *out, const struct place_style *style,
                            location_id location, const struct source_frame *frame)
{
    if (frame && frame->file) {
        buffer_text(out, style->shows_full_paths ? frame->file : text_base_name(frame->file));
        buffer_char(out, ':');
        buffer_unsigned(out, frame->line, 0);
    } else {
        buffer_text(out, object_short_name(place_mapped(style, location)->key.object));
        buffer_char(out, '[');
        buffer_hex(out, place_file_address(style, location, 0), 0);
        buffer_char(out, ']');
    }
}

void place_source_line(struct buffer *out, const struct place_style *style, location_id location,
                       const char *prefix)
{
    struct location *mapped = place_mapped(style, location);
    if (!mapped)
        return;
    const struct source_chain *chain = location_source(mapped);
    buffer_text(out, prefix);
    put_source_line(out, style, location, chain->count ? chain->frames : NULL);
}

static void put_address_field(struct draft *draft)
{
    vector_push(&draft->address_offsets, (uint32_t)draft->text->size);
    buffer_hex(draft->text, 0, ADDRESS_DIGITS);
    if (draft->fields & FIELD_SYMBOL)
        buffer_char(draft->text, ' ');
}

/* An inlined function has its own name, but the offset in the symbol that it was inlined into. */
static void put_symbol(struct draft *draft, const char *inlined_name)
{
    if (!(draft->fields & FIELD_SYMBOL) && !draft->style->last_frames.count)
        return;
    const struct symbol *symbol = place_symbol(draft->style, draft->location);
    const char *name = inlined_name ? inlined_name : symbol ? symbol_name(symbol) : UNKNOWN;
    draft->is_last_frame = symbol && text_list_contains(&draft->style->last_frames, name);
    if (!(draft->fields & FIELD_SYMBOL))
        return;
    buffer_text(draft->text, name);
    if (symbol && draft->fields & FIELD_SYMBOL_OFFSET) {
        buffer_text(draft->text, "+0x");
        buffer_hex(draft->text,
                   place_mapped(draft->style, draft->location)->key.offset - symbol->start, 0);
    }
}

static void put_binary(struct draft *draft)
{
    if (!(draft->fields & FIELD_BINARY))
        return;
    const struct location *mapped = place_mapped(draft->style, draft->location);
    buffer_text(draft->text, " (");
    buffer_text(draft->text, place_binary_name(draft->style, draft->location));
    if (draft->fields & FIELD_BINARY_OFFSET && mapped && !is_in_kernel(mapped->key.object)) {
        buffer_text(draft->text, "+0x");
        buffer_hex(draft->text, mapped->key.offset, 0);
    }
    buffer_char(draft->text, ')');
}

/* `source` is NULL unless inlined functions were looked for. */
static void put_frame_line(struct draft *draft, const struct source_frame *source, bool is_inlined)
{
    buffer_char(draft->text, '\t');
    put_address_field(draft);
    put_symbol(draft, !is_inlined ? NULL : source->function ? source->function : "??");
    if (!is_inlined)
        put_binary(draft);
    if (draft->fields & FIELD_SOURCE_LINE && source) {
        buffer_text(draft->text, SOURCE_LINE_PREFIX);
        put_source_line(draft->text, draft->style, draft->location, source);
    } else if (draft->fields & FIELD_SOURCE_LINE) {
        place_source_line(draft->text, draft->style, draft->location, SOURCE_LINE_PREFIX);
    }
    buffer_text(draft->text, is_inlined ? " (inlined)\n" : "\n");
}

static void put_frame(struct draft *draft)
{
    const struct source_chain *chain = NULL;
    if (draft->style->shows_inlines && place_symbol(draft->style, draft->location))
        chain = location_source(place_mapped(draft->style, draft->location));
    if (!chain || !chain->count) {
        put_frame_line(draft, NULL, false);
        return;
    }
    for (size_t i = 0; i < chain->count && !draft->is_last_frame; i++)
        put_frame_line(draft, &chain->frames[i], i + 1 < chain->count);
}

static void put_place(struct draft *draft, enum place_form form)
{
    if (form == PLACE_FRAME) {
        put_frame(draft);
        return;
    }
    if (form == PLACE_INLINE)
        put_address_field(draft);
    put_symbol(draft, NULL);
    put_binary(draft);
    if (draft->fields & FIELD_SOURCE_LINE)
        place_source_line(draft->text, draft->style, draft->location, SOURCE_LINE_PREFIX);
}

struct place_text *place_cache_add(struct place_cache *cache, location_id location)
{
    struct draft draft = {cache->style, cache->fields, location, &cache->scratch};
    cache->scratch.size = 0;
    put_place(&draft, cache->form);
    size_t size = draft.text->size, count = draft.address_offsets.count;
    struct place_text *place = arena_alloc(&cache->arena, sizeof *place + size + COPY_STEP);
    *place = (struct place_text){0, (uint32_t)size, (uint32_t)count, draft.is_last_frame};
    memcpy(place->text, buffer_string(draft.text), size);
    if (count)
        place->address_offsets =
            arena_copy(&cache->arena, draft.address_offsets.items, count * sizeof(uint32_t));
    vector_release(&draft.address_offsets);
    return *vector_at_grown(&cache->places, location) = place;
}

void place_cache_release(struct place_cache *cache)
{
    vector_release(&cache->places);
    arena_release(&cache->arena);
    buffer_release(&cache->scratch);
}
