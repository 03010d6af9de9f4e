/* Changing the build-ID cache by the paths that a user names. */
#pragma once

#include "object/debuginfod.h"

struct cache_editor {
    const char *cache;
    const char *root;           /* what the paths are under; "" for our own root */
    struct debuginfod *servers; /* or NULL */
};

/* A binary goes in with its debug file, if one is installed or a server has it. */
struct error *cache_add_file(const struct cache_editor *editor, const char *path);
struct error *cache_update_file(const struct cache_editor *editor, const char *path);

/* Removes what is cached for the build ID that the file now has. */
struct error *cache_remove_file(const struct cache_editor *editor, const char *path);

/* Removes all that was cached under this path, which need not exist; with NULL, everything. */
struct error *cache_purge(const struct cache_editor *editor, const char *path);
