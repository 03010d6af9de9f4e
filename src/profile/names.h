/*
 * The names of a merged profile's locations, each looked up once and in parallel.
 *
 * A location is one *site*, or several where functions were inlined there. Each site lies in a
 * *function*. A *path* is a stack as users see it: its sites, inlined ones included. Ids are dense
 * but depend on thread timing; order by the compare functions here.
 */
#pragma once

#include "dwarf/source.h"
#include "object/object.h"
#include "profile/profile.h"

/* A symbol, all inlined copies of one function in an object, or one address without a name. */
struct function {
    const char *name;      /* NULL if unknown */
    struct object *object; /* NULL where nothing was mapped */
    uint64_t offset;       /* where the symbol starts, or the nameless address; 0 if inlined */
    bool is_inlined;
};

struct site {
    const struct location_key *location;
    const struct symbol *symbol;       /* the one that holds the code; NULL if there is none */
    const struct source_frame *source; /* NULL if unknown or not asked for */
    uint32_t function;
};

struct path {
    const uint32_t *sites; /* leaf first */
    uint32_t count;
    bool is_cut; /* `ends_path` took frames off its leaf end */
};

/* Longer paths lose their outermost frames. */
enum { PATH_MOST_SITES = 4096 };

struct names_options {
    bool inlines;       /* paths show inlined functions */
    bool source_lines;  /* fill in site.source */
    bool hides_unnamed; /* paths leave out frames without a symbol */
    /* Optional, and asked once per function: whether a path leaves out all that it calls. */
    bool (*ends_path)(const void *context, const struct function *function);
    const void *context;
};

struct names {
    VECTOR(struct function) functions;
    VECTOR(struct site) sites;
    struct location_sites *of_location;
    struct path *paths; /* by stack id */
    struct arena arena;
};

/* A location's own site, which has its symbol and innermost line, is followed by `inlined` more. */
struct location_sites {
    uint32_t own, inlined;
};

/* Entries that are filtered out are named only with `hides_unnamed`, which needs to know. */
struct names *names_new(const struct profile *profile, const struct location_table *locations,
                        const struct names_options *options);
void names_free(struct names *names);
DEFINE_CLEANUP(names)

/* For the `location` or `target` of an entry. */
static inline uint32_t names_own_site(const struct names *names, location_id location)
{
    return names->of_location[location].own;
}

static inline const struct function *names_function_at(const struct names *names, uint32_t site)
{
    return &names->functions.items[names->sites.items[site].function];
}

/* Orders by content. The objects may be NULL. */
int object_compare(const struct object *a, const struct object *b);
int function_compare(const struct function *a, const struct function *b);

/* Appends "name", "name (inlined)" or "0x1f". */
void function_format(struct buffer *out, const struct function *function);
