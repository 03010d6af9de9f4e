#include "view/report/cells.h"

#include "base/hash.h"
#include "base/number.h"

/* As in perf, a table with a nameless address leaves room for one in the binary's column too. */
enum { NAMELESS_BINARY_WIDTH = 16 };

void classifier_init(struct classifier *classifier, const struct report *report,
                     struct report_table *table, unsigned level)
{
    *classifier = (struct classifier){
        .report = report,
        .table = table,
        .level = level,
        .class_of_site = NEW_ARRAY(uint32_t, report->names->sites.count),
        .class_of_context = NEW_ARRAY(uint32_t, report->profile->context_count),
    };
    LAYOUT_FOR_EACH(column, &table->layout)
    {
        classifier->has_entry_keys |= column->key && (column->key->scope == KEY_OF_ENTRY ||
                                                      column->key->scope == KEY_OF_TARGET);
    }
}

void classifier_release(struct classifier *classifier)
{
    free(classifier->class_of_site);
    free(classifier->class_of_context);
    vector_release(&classifier->expected_sites);
    blob_table_release(&classifier->entry_classes);
    blob_table_release(&classifier->frame_classes);
    for (size_t i = 0; i < ARRAY_COUNT(classifier->cells); i++) {
        id_index_release(&classifier->cells[i].index);
        vector_release(&classifier->cells[i].cells);
    }
    buffer_release(&classifier->text);
}

static bool cell_equal(const struct cell *a, const struct cell *b)
{
    return a->symbol == b->symbol && a->length == b->length &&
           memcmp(a->text, b->text, a->length) == 0;
}

static const struct cell *find_cell(struct classifier *classifier, struct report_column *column,
                                    struct key_input input)
{
    struct cell draft = {0};
    input.column = column;
    classifier->text.size = 0;
    column->key->describe(&input, &classifier->text, &draft);
    draft.text = buffer_string(&classifier->text);
    draft.length = (uint32_t)classifier->text.size;

    struct cell_set *set = &classifier->cells[column->cell];
    if (set->last && cell_equal(set->last, &draft))
        return set->last;
    uint64_t hash = hash_bytes(draft.text, draft.length) ^ hash_pointer(draft.symbol);
    uint32_t id =
        ID_INDEX_INTERN(&set->index, hash, known, cell_equal(set->cells.items[known], &draft));
    if (id == set->cells.count) {
        struct arena *arena = &classifier->table->arena;
        draft.text = arena_text(arena, draft.text, draft.length);
        vector_push(&set->cells, (const struct cell *)arena_copy(arena, &draft, sizeof draft));
        column->width = MAX(column->width, draft.width ? draft.width : draft.length);
    }
    return set->last = set->cells.items[id];
}

static bool is_in_use(const struct classifier *classifier, const struct report_column *column)
{
    return column->key && column->level <= classifier->level;
}

uint32_t classifier_classify_entry(struct classifier *classifier, const struct profile_entry *entry)
{
    uint32_t *class = &classifier->class_of_context[entry->key.context];
    if (*class && !classifier->has_entry_keys)
        return *class;
    const struct report *report = classifier->report;
    struct key_input input = {report, NULL, profile_context(report->profile, entry->key.context),
                              entry};
    const struct cell *cells[LAYOUT_MOST_COLUMNS];
    size_t count = 0;
    LAYOUT_FOR_EACH(column, &classifier->table->layout)
    {
        if (!is_in_use(classifier, column) || column->key->scope == KEY_OF_FRAME)
            continue;
        bool of_target = column->key->scope == KEY_OF_TARGET;
        input.site =
            names_own_site(report->names, of_target ? entry->key.target : entry->key.location);
        cells[count++] = find_cell(classifier, column, input);
    }
    return *class = FIRST_CLASS +
                    blob_table_intern(&classifier->entry_classes, cells, count * sizeof *cells);
}

static bool is_site_wanted(const struct report *report, uint32_t site)
{
    if (!report_keeps_site(report, site))
        return false;
    const char *wanted = report->options.symbol_filter;
    const char *name = names_function_at(report->names, site)->name;
    return !wanted || (name && strstr(name, wanted));
}

static struct span find_frame_cells(struct classifier *classifier, uint32_t site,
                                    const struct cell **cells)
{
    const struct report *report = classifier->report;
    size_t count = 0;
    LAYOUT_FOR_EACH(column, &classifier->table->layout)
    {
        if (!is_in_use(classifier, column) || column->key->scope != KEY_OF_FRAME)
            continue;
        cells[count++] = find_cell(classifier, column, (struct key_input){report, .site = site});
        if (column->key->describe == key_describe_binary && !report->session->options.filter.dsos &&
            !names_function_at(report->names, site)->name)
            column->width = MAX(column->width, (unsigned)NAMELESS_BINARY_WIDTH);
    }
    return (struct span){(const uint8_t *)cells, count * sizeof *cells};
}

/* Settles the next batch of sites that are wanted, and returns how many it looked at. */
static size_t classify_batch(struct classifier *classifier, const struct keyed_item *sites,
                             size_t available)
{
    const struct cell *cells[BLOB_BATCH_SIZE][LAYOUT_MOST_COLUMNS];
    struct span tuples[BLOB_BATCH_SIZE] = {0};
    uint32_t wanted[BLOB_BATCH_SIZE], ids[BLOB_BATCH_SIZE];
    size_t seen = 0, count = 0;
    for (; seen < available && count < BLOB_BATCH_SIZE; seen++) {
        uint32_t site = (uint32_t)sites[seen].key;
        classifier->class_of_site[site] = HIDDEN_CLASS;
        if (is_site_wanted(classifier->report, site)) {
            tuples[count] = find_frame_cells(classifier, site, cells[count]);
            wanted[count++] = site;
        }
    }
    blob_table_intern_all(&classifier->frame_classes, tuples, count, ids);
    for (size_t i = 0; i < count; i++)
        classifier->class_of_site[wanted[i]] = FIRST_CLASS + ids[i];
    return seen;
}

size_t classifier_classify_sites(struct classifier *classifier)
{
    /* In the order of their ids, sites and all that they point to lie side by side in memory. */
    size_t count = classifier->expected_sites.count;
    AUTO_FREE struct keyed_item *scratch = NEW_ARRAY(struct keyed_item, count);
    radix_sort(classifier->expected_sites.items, scratch, count);
    for (size_t done = 0; done < count;)
        done += classify_batch(classifier, classifier->expected_sites.items + done, count - done);
    return FIRST_CLASS + classifier->frame_classes.blobs.count;
}

static const struct cell *const *cells_of(const struct blob_table *classes, uint32_t class)
{
    return (const void *)classes->blobs.items[class - FIRST_CLASS].data;
}

const struct cell *const *classifier_join(struct classifier *classifier, uint32_t entry_class,
                                          uint32_t frame_class)
{
    const struct report_layout *layout = &classifier->table->layout;
    const struct cell *const *of_entry = cells_of(&classifier->entry_classes, entry_class);
    const struct cell *const *of_frame = cells_of(&classifier->frame_classes, frame_class);
    const struct cell **cells =
        ARENA_NEW_ARRAY(&classifier->table->arena, const struct cell *, layout->key_count + 1);
    LAYOUT_FOR_EACH(column, layout)
    {
        if (is_in_use(classifier, column))
            cells[column->cell] = column->key->scope == KEY_OF_FRAME ? *of_frame++ : *of_entry++;
    }
    return cells;
}
