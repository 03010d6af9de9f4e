/*
 * Works out and interns a table's cells. Some keys look at an entry and the others at a frame; the
 * cells of either sort form a *class*, and a row is a pair of classes. So the work for each frame
 * of each stack is two array look-ups, however many keys there are.
 */
#pragma once

#include "base/radix_sort.h"
#include "view/report/report.h"

struct cell_set {
    struct id_index index;
    VECTOR(const struct cell *) cells;
};

/* A cell that is described but not yet interned. */
struct cell_draft {
    struct cell cell;
    struct report_column *column;
    size_t text_at; /* in the classifier's `texts` */
    uint64_t hash;
};

enum { NO_CLASS, UNSETTLED_CLASS, HIDDEN_CLASS, FIRST_CLASS };

struct classifier {
    const struct report *report;
    struct report_table *table;
    unsigned level; /* deeper keys are left out */
    bool has_entry_keys;
    uint32_t *class_of_site, *class_of_context;
    VECTOR(struct keyed_item) expected_sites;
    struct blob_table entry_classes, frame_classes; /* each is an array of cell pointers */
    struct cell_set cells[LAYOUT_MOST_COLUMNS];
    VECTOR(struct cell_draft) drafts;
    struct buffer text, texts; /* of the cell being described, and of all drafts */
};

void classifier_init(struct classifier *classifier, const struct report *report,
                     struct report_table *table, unsigned level);
void classifier_release(struct classifier *classifier);

uint32_t classifier_classify_entry(struct classifier *classifier,
                                   const struct profile_entry *entry);

static inline void classifier_expect_site(struct classifier *classifier, uint32_t site)
{
    if (classifier->class_of_site[site] == NO_CLASS) {
        classifier->class_of_site[site] = UNSETTLED_CLASS;
        vector_push(&classifier->expected_sites, (struct keyed_item){site});
    }
}

/*
 * Fills in class_of_site for the expected sites, with HIDDEN_CLASS where --symbol-filter rejects
 * one. Returns a number above all frame classes.
 */
size_t classifier_classify_sites(struct classifier *classifier);

/* A row's cells, in the table's arena. */
const struct cell *const *classifier_join(struct classifier *classifier, uint32_t entry_class,
                                          uint32_t frame_class);
