/* The text of source files, read on first use and kept. Any thread may ask. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct source_text_options {
    /* --source-dir: a file is also looked for in each, under ever shorter tails of its path. */
    text_list directories;
    /* --source-map: "OLD=NEW" replaces the leading directories OLD of a path. Tried first. */
    text_list remappings;
};

struct source_texts;

/* Copies the options, which may be NULL. Fails on a malformed remapping or a missing directory. */
struct error *source_texts_new(const struct source_text_options *options,
                               struct source_texts **texts);
void source_texts_free(struct source_texts *texts);
DEFINE_CLEANUP(source_texts)

/*
 * Line `number` (from 1) of the file that debug information calls `path`, without its ending:
 * printable but for tabs, and alive as long as `texts`. NULL if the file or the line is not there.
 */
const char *source_texts_line(struct source_texts *texts, const char *path, uint32_t number);
