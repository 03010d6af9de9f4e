/* Where in the source a site is, as tables and call graphs spell it. */
#pragma once

#include "profile/names.h"

static inline bool site_has_line(const struct site *site)
{
    return site->source && site->source->file;
}

/* NULL if unknown. */
const char *site_file(const struct site *site, bool full_path);

/* Appends "file.c:12"; failing that "symbol+34", "library.so[5f]" or "??:0". */
void site_format_line(struct buffer *out, const struct site *site, bool full_path);
