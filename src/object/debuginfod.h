/* Fetching files by build ID from debuginfod servers. Any thread may ask; they take turns. */
#pragma once

#include "base/error.h"
#include "sample/build_id.h"

enum debuginfod_file { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_BINARY };

struct debuginfod;

/* Loads the client library. Empty `urls` mean those in DEBUGINFOD_URLS. Call it before threads. */
struct error *debuginfod_new(const char *urls, struct debuginfod **result);
void debuginfod_free(struct debuginfod *servers);
DEFINE_CLEANUP(debuginfod)

/* The path of a local copy, to be released with free(); NULL if there is none or no `servers`. */
char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_file file,
                       const struct build_id *id, const char *name);
