/* Gives each instruction its source line, and each line the weight of its instructions. */
#include "base/hash_map.h"
#include "view/annotate/listing_parts.h"

static uint64_t hash_line(const struct source_frame *frame)
{
    return hash_u64(frame->line);
}

#define SAME_LINE(a, b) ((a)->line == (b)->line && text_equal((a)->file, (b)->file))
DEFINE_HASH_MAP(line_indexes, const struct source_frame *, uint32_t, hash_line, SAME_LINE)

static uint32_t find_line(struct listing *listing, struct line_indexes *indexes,
                          const struct source_frame *frame, struct source_texts *texts)
{
    bool is_new;
    struct line_indexes_entry *entry = line_indexes_insert(indexes, frame, &is_new);
    if (is_new) {
        const char *text = texts ? source_texts_line(texts, frame->file, frame->line) : NULL;
        entry->value = (uint32_t)listing->lines.count;
        vector_push(&listing->lines, (struct listing_line){frame->file, frame->line, text,
                                                           listing_new_weights(listing)});
    }
    return entry->value;
}

void listing_add_lines(struct listing *listing, const struct function_code *code,
                       struct source_texts *texts)
{
    CLEANUP(line_indexes_release) struct line_indexes indexes = {0};
    VECTOR_FOR_EACH (instruction, &listing->instructions) {
        uint64_t offset = instruction->address - code->address + code->start;
        const struct source_chain *chain = object_find_source(code->object, offset);
        if (!chain->count || !chain->frames[0].file || !chain->frames[0].line)
            continue;
        instruction->source = chain;
        instruction->line = find_line(listing, &indexes, &chain->frames[0], texts);
        struct code_weight *weights = listing->lines.items[instruction->line].weights;
        for (size_t column = 0; column < listing->counts->columns.count; column++)
            code_weight_add(&weights[column], instruction->weights[column]);
    }
}
