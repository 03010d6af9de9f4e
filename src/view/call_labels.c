#include "base/text_pool.h"
#include "view/call_tree.h"
#include "view/source_line.h"

struct label_key {
    uint64_t function, place;
};

DEFINE_HASH_MAP(label_map, struct label_key, uint32_t, HASH_STRUCT, EQUAL_STRUCTS)

static void number_places(struct call_labels *labels)
{
    const struct names *names = labels->names;
    CLEANUP(label_map_release) struct label_map ids = {0};
    CLEANUP(text_pool_release) struct text_pool texts = {0};
    CLEANUP(buffer_release) struct buffer text = {0};
    for (uint32_t i = 0; i < names->sites.count; i++) {
        const struct site *site = &names->sites.items[i];
        text.size = 0;
        call_labels_format(&text, labels, i);
        /* The text is part of the key, so that any site of a label can speak for it. */
        uint32_t text_id;
        text_pool_intern(&texts, buffer_string(&text), &text_id);
        struct label_key key = {(uint64_t)text_id << 32 | site->function,
                                labels->key == CALL_KEY_ADDRESS ? site->location->offset : 0};
        bool added;
        struct label_map_entry *entry = label_map_insert(&ids, key, &added);
        if (added)
            entry->value = (uint32_t)labels->count++;
        labels->of_site[i] = entry->value;
    }
}

struct call_labels call_labels_make(const struct names *names, enum call_key key,
                                    bool full_source_path)
{
    struct call_labels labels = {names, key, full_source_path,
                                 NEW_ARRAY(uint32_t, names->sites.count)};
    if (key != CALL_KEY_FUNCTION) {
        number_places(&labels);
        return labels;
    }
    labels.count = names->functions.count;
    for (size_t i = 0; i < names->sites.count; i++)
        labels.of_site[i] = names->sites.items[i].function;
    return labels;
}

void call_labels_release(struct call_labels *labels)
{
    free(labels->of_site);
    *labels = (struct call_labels){0};
}

void call_labels_format(struct buffer *out, const struct call_labels *labels, uint32_t site_id)
{
    const struct site *site = &labels->names->sites.items[site_id];
    const struct function *function = names_function_at(labels->names, site_id);
    if (labels->key == CALL_KEY_FUNCTION || !function->name) {
        function_format(out, function);
        return;
    }
    buffer_text(out, function->name);
    buffer_char(out, ' ');
    if (site_has_line(site)) {
        site_format_line(out, site, labels->full_source_path);
    } else if (labels->key == CALL_KEY_ADDRESS && site->symbol) {
        buffer_char(out, '+');
        buffer_unsigned(out, site->location->offset - site->symbol->start, 0);
    } else {
        buffer_text(out, "??:0");
    }
    if (function->is_inlined)
        buffer_text(out, " (inlined)");
}
