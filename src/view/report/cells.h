/*
 * Works out and interns a table's cells. Some keys look at an entry and the others at a frame; the
 * cells of either sort form a *class*, and a row is a pair of classes. So the work for each frame
 * of each stack is two array look-ups, however many keys there are.
 */
#pragma once

#include "view/report/report.h"

#define HASH_CELL(cell) (hash_bytes((cell)->text, (cell)->length) ^ hash_pointer((cell)->symbol))
#define EQUAL_CELLS(a, b) ((a)->symbol == (b)->symbol && strcmp((a)->text, (b)->text) == 0)
DEFINE_HASH_MAP(cell_set, const struct cell *, bool, HASH_CELL, EQUAL_CELLS)

enum { NO_CLASS = 0, HIDDEN_CLASS = 1, FIRST_CLASS };

struct classifier {
    const struct report *report;
    struct report_table *table;
    unsigned level; /* deeper keys are left out */
    bool has_entry_keys;
    uint32_t *class_of_site, *class_of_context;
    struct blob_table entry_classes, frame_classes; /* each is an array of cell pointers */
    struct cell_set cells[LAYOUT_MOST_COLUMNS];
    struct buffer text;
};

void classifier_init(struct classifier *classifier, const struct report *report,
                     struct report_table *table, unsigned level);
void classifier_release(struct classifier *classifier);

uint32_t classifier_classify_entry(struct classifier *classifier,
                                   const struct profile_entry *entry);
uint32_t classifier_classify_new_site(struct classifier *classifier, uint32_t site);

/* HIDDEN_CLASS if --symbol-filter rejects it. */
static inline uint32_t classifier_classify_site(struct classifier *classifier, uint32_t site)
{
    uint32_t class = classifier->class_of_site[site];
    return LIKELY(class) ? class : classifier_classify_new_site(classifier, site);
}

/* A row's cells, in the table's arena. */
const struct cell *const *classifier_join(struct classifier *classifier, uint32_t entry_class,
                                          uint32_t frame_class);
