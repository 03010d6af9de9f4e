/* A page's listings, each in a block that is unpacked when shown, and its indirect branches. */
#include "base/number.h"
#include "base/parallel.h"
#include "output/annotate/listing_json.h"
#include "output/branch_sites.h"
#include "output/html/blocks.h"
#include "output/html/counters.h"

enum { CONTEXT_LINES = 3, MOST_BRANCH_SITES = 1000 };

static int compare_lines(const void *first, const void *second)
{
    const struct listing_line *a = first, *b = second;
    return strcmp(a->file, b->file) ?: COMPARE(a->number, b->number);
}

static void write_line(struct json *json, const char *file, uint64_t number, const char *text)
{
    json_begin_object(json, NULL);
    json_string(json, "file", file);
    json_unsigned(json, "line", number);
    json_string(json, "text", text);
    json_end_object(json);
}

/* The lines that have code, in their files' order, and those around them. */
static void write_source(const struct listing *listing, struct source_texts *texts,
                         struct json *json)
{
    AUTO_VECTOR VECTOR(struct listing_line) lines = {0};
    VECTOR_FOR_EACH (line, &listing->lines) {
        if (line->file && line->number)
            vector_push(&lines, *line);
    }
    vector_sort(&lines, compare_lines);
    json_begin_array(json, NULL);
    uint64_t next = 1;
    VECTOR_FOR_EACH (line, &lines) {
        if (line > lines.items && !text_equal(line->file, line[-1].file))
            next = 1;
        uint64_t context = line->text ? CONTEXT_LINES : 0;
        for (next = MAX(next, line->number - MIN(context, (uint64_t)line->number));
             next <= line->number + context; next++) {
            const char *text = source_texts_line(texts, line->file, (uint32_t)next);
            if (!text && next != line->number)
                break;
            write_line(json, line->file, next, text);
        }
    }
    json_end_array(json);
}

struct packing {
    const struct report_page *page;
    struct page_counters *counters;
    struct buffer *blocks; /* by listing */
};

static void pack_listing(void *context, unsigned worker, size_t index)
{
    struct packing *packing = context;
    const struct listing_entry *entry = &packing->page->listings->entries.items[index];
    CLEANUP(buffer_release) struct buffer text = {0};
    struct json json = {&text};
    json_begin_array(&json, NULL);
    listing_write_json(entry->listing, &json);
    write_source(entry->listing, packing->page->source_texts, &json);
    counters_write_listing(packing->counters, entry, &json);
    json_end_array(&json);
    AUTO_FREE char *id = text_format("listing-%zu", index);
    block_append(&packing->blocks[index], id, &text);
}

static void add_listings(struct page_draft *draft, const struct report_page *page,
                         struct page_counters *counters)
{
    const struct listing_set *listings = page->listings;
    AUTO_FREE struct buffer *blocks = NEW_ARRAY(struct buffer, listings->entries.count);
    parallel_for(page->session->options.jobs, listings->entries.count, pack_listing,
                 &(struct packing){page, counters, blocks});
    struct json *json = &draft->json;
    json_begin_array(json, "listings");
    for (size_t i = 0; i < listings->entries.count; i++) {
        const struct listing *listing = listings->entries.items[i].listing;
        json_begin_object(json, NULL);
        json_string(json, "name", listing->name);
        json_string(json, "binary", object_short_name(listing->function.object));
        json_address(json, "first", listing->instructions.items[0].address);
        json_address(json, "last", vector_last(&listing->instructions)->address);
        json_unsigned(json, "firstSpot", listings->entries.items[i].first_spot);
        json_unsigned(json, "count", listing->instructions.count);
        json_end_object(json);
        buffer_append(&draft->blocks, blocks[i].data, blocks[i].size);
        buffer_release(&blocks[i]);
    }
    json_end_array(json);
}

static void add_branches(struct json *json, const struct branch_sites *sites,
                         struct page_counters *counters)
{
    AUTO_VECTOR VECTOR(const struct branch_site *) shown = {0};
    VECTOR_FOR_EACH (site, &sites->list) {
        bool is_indirect = site->kind == BRANCH_INDIRECT_CALL || site->kind == BRANCH_INDIRECT_JUMP;
        if (is_indirect && shown.count < MOST_BRANCH_SITES)
            vector_push(&shown, site);
    }
    json_begin_array(json, "branches");
    VECTOR_FOR_EACH (site, &shown)
        branch_site_write_json(*site, json);
    json_end_array(json);
    json_begin_array(json, "branchCounters");
    VECTOR_FOR_EACH (site, &shown)
        counters_write_targets(counters, &(*site)->targets, json);
    json_end_array(json);
}

void draft_add_code(struct page_draft *draft, const struct report_page *page)
{
    AUTO_FREE atomic_bool *is_shown = NEW_ARRAY(atomic_bool, page->code_history->counter_count);
    struct page_counters counters = {page->counts, is_shown};
    add_listings(draft, page, &counters);
    add_branches(&draft->json, page->branches, &counters);
    counters_add_cells(&counters, page->code_history, draft);
    json_bool(&draft->json, "isExact", page->branches->is_exact);
}
