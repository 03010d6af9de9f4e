/* The build IDs of a rewritten recording: the input's, and those found for its mappings. */
#pragma once

#include "base/text_pool.h"
#include "output/rewrite/rewrite.h"

struct build_id_list {
    VECTOR(struct recorded_build_id) entries; /* one for each path */
    struct text_pool paths;                   /* ids are indexes of `entries` */
    size_t taken_from_input;
};

/* "ID PATH,ID PATH...". These take precedence, so add them first. */
struct error *build_id_list_add_known(struct build_id_list *list, const char *text);

/* Adds the entries that the recording has gained since the last call; a pipe's may come late. */
void build_id_list_take_input(struct build_id_list *list, const struct recording *recording);

/*
 * The ID of a mapped binary, from the record, the list, or the file where that is the right one.
 * Its size is 0 if there is none. `added` gets the new entry, if one was made, else NULL.
 */
struct build_id build_id_list_identify(struct build_id_list *list, const struct session *session,
                                       struct resolver *resolver, const struct record *record,
                                       const struct mmap_record *mmap,
                                       const struct recorded_build_id **added);

/* Sets the writer's feature, unless the list is empty. */
void build_id_list_write(const struct build_id_list *list, struct writer *writer);
void build_id_list_release(struct build_id_list *list);
