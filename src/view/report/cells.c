#include "view/report/cells.h"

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
    blob_table_release(&classifier->entry_classes);
    blob_table_release(&classifier->frame_classes);
    for (size_t i = 0; i < ARRAY_COUNT(classifier->cells); i++)
        cell_set_release(&classifier->cells[i]);
    buffer_release(&classifier->text);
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

    bool added;
    struct cell_set_entry *known =
        cell_set_insert(&classifier->cells[column->cell], &draft, &added);
    if (added) {
        struct arena *arena = &classifier->table->arena;
        draft.text = arena_text(arena, draft.text, draft.length);
        known->key = arena_copy(arena, &draft, sizeof draft);
        column->width = MAX(column->width, draft.width ? draft.width : draft.length);
    }
    return known->key;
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

uint32_t classifier_classify_new_site(struct classifier *classifier, uint32_t site)
{
    const struct report *report = classifier->report;
    const char *name = names_function_at(report->names, site)->name;
    const char *wanted = report->options.symbol_filter;
    if (wanted && !(name && strstr(name, wanted)))
        return classifier->class_of_site[site] = HIDDEN_CLASS;

    const struct cell *cells[LAYOUT_MOST_COLUMNS];
    size_t count = 0;
    LAYOUT_FOR_EACH(column, &classifier->table->layout)
    {
        if (!is_in_use(classifier, column) || column->key->scope != KEY_OF_FRAME)
            continue;
        cells[count++] = find_cell(classifier, column, (struct key_input){report, .site = site});
        if (!name && column->key->describe == key_describe_binary &&
            !report->session->options.filter.dsos)
            column->width = MAX(column->width, (unsigned)NAMELESS_BINARY_WIDTH);
    }
    return classifier->class_of_site[site] =
               FIRST_CLASS +
               blob_table_intern(&classifier->frame_classes, cells, count * sizeof *cells);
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
