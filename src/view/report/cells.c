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
    LAYOUT_FOR_EACH (column, &table->layout) {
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
    buffer_release(&classifier->texts);
    vector_release(&classifier->drafts);
}

static bool cell_equal(const struct cell *a, const struct cell *b)
{
    return a->symbol == b->symbol && a->length == b->length &&
           memcmp(a->text, b->text, a->length) == 0;
}

/* Describes a cell and starts loading its slot, so that the look-ups of many drafts overlap. */
static void draft_cell(struct classifier *classifier, struct report_column *column,
                       struct key_input input)
{
    struct cell_draft draft = {.column = column, .text_at = classifier->texts.size};
    input.column = column;
    classifier->text.size = 0;
    column->key->describe(&input, &classifier->text, &draft.cell);
    draft.cell.length = (uint32_t)classifier->text.size;
    const char *text = buffer_string(&classifier->text);
    buffer_append(&classifier->texts, text, draft.cell.length + 1);
    draft.hash = hash_bytes(text, draft.cell.length) ^ hash_pointer(draft.cell.symbol);
    const struct id_index *index = &classifier->cells[column->cell].index;
    if (index->capacity)
        memory_prefetch(id_index_first_slot(index, draft.hash));
    vector_push(&classifier->drafts, draft);
}

static const struct cell *intern_cell(struct classifier *classifier, const struct cell_draft *draft)
{
    struct cell cell = draft->cell;
    struct report_column *column = draft->column;
    struct cell_set *set = &classifier->cells[column->cell];
    cell.text = classifier->texts.data + draft->text_at;
    uint32_t id = ID_INDEX_INTERN(&set->index, draft->hash, known,
                                  cell_equal(set->cells.items[known], &cell));
    if (id == set->cells.count) {
        struct arena *arena = &classifier->table->arena;
        cell.text = arena_text(arena, cell.text, cell.length);
        vector_push(&set->cells, (const struct cell *)arena_copy(arena, &cell, sizeof cell));
        column->width = MAX(column->width, cell.width ? cell.width : cell.length);
    }
    return set->cells.items[id];
}

/* Turns the drafts into cells, in order, and returns how many there were. */
static size_t intern_drafts(struct classifier *classifier, const struct cell **cells)
{
    size_t count = classifier->drafts.count;
    for (size_t i = 0; i < count; i++)
        cells[i] = intern_cell(classifier, &classifier->drafts.items[i]);
    classifier->drafts.count = classifier->texts.size = 0;
    return count;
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
    LAYOUT_FOR_EACH (column, &classifier->table->layout) {
        if (!is_in_use(classifier, column) || column->key->scope == KEY_OF_FRAME)
            continue;
        bool of_target = column->key->scope == KEY_OF_TARGET;
        input.site =
            names_own_site(report->names, of_target ? entry->key.target : entry->key.location);
        draft_cell(classifier, column, input);
    }
    const struct cell *cells[LAYOUT_MOST_COLUMNS];
    size_t count = intern_drafts(classifier, cells);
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

static void draft_frame_cells(struct classifier *classifier, uint32_t site)
{
    const struct report *report = classifier->report;
    LAYOUT_FOR_EACH (column, &classifier->table->layout) {
        if (!is_in_use(classifier, column) || column->key->scope != KEY_OF_FRAME)
            continue;
        draft_cell(classifier, column, (struct key_input){report, .site = site});
        if (column->key->describe == key_describe_binary && !report->session->options.filter.dsos &&
            !names_function_at(report->names, site)->name)
            column->width = MAX(column->width, (unsigned)NAMELESS_BINARY_WIDTH);
    }
}

/* Settles the next batch of sites that are wanted, and returns how many it looked at. */
static size_t classify_batch(struct classifier *classifier, const struct keyed_item *sites,
                             size_t available)
{
    const struct cell *cells[BLOB_BATCH_SIZE * LAYOUT_MOST_COLUMNS];
    struct span tuples[BLOB_BATCH_SIZE] = {0};
    uint32_t wanted[BLOB_BATCH_SIZE], ids[BLOB_BATCH_SIZE];
    size_t seen = 0, count = 0;
    for (; seen < available && count < BLOB_BATCH_SIZE; seen++) {
        uint32_t site = (uint32_t)sites[seen].key;
        classifier->class_of_site[site] = HIDDEN_CLASS;
        if (is_site_wanted(classifier->report, site)) {
            draft_frame_cells(classifier, site);
            wanted[count++] = site;
        }
    }
    size_t width = count ? intern_drafts(classifier, cells) / count : 0;
    for (size_t i = 0; i < count; i++)
        tuples[i] = (struct span){(const uint8_t *)&cells[i * width], width * sizeof *cells};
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
    LAYOUT_FOR_EACH (column, layout) {
        if (is_in_use(classifier, column))
            cells[column->cell] = column->key->scope == KEY_OF_FRAME ? *of_frame++ : *of_entry++;
    }
    return cells;
}
