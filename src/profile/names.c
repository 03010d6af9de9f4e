#include "profile/names.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/number.h"
#include "profile/lookup.h"

enum { PREFETCH_DISTANCE = 12 };

static uint64_t function_hash(struct function function)
{
    return hash_pair((uintptr_t)function.object,
                     function.is_inlined ? hash_text(function.name) : function.offset);
}

static bool function_equal(struct function a, struct function b)
{
    return a.object == b.object && a.offset == b.offset && a.is_inlined == b.is_inlined &&
           (a.name == b.name || (a.name && b.name && strcmp(a.name, b.name) == 0));
}

struct naming {
    struct names *names;
    const struct names_options *options;
    struct id_index function_ids;
    VECTOR(bool) ends_path; /* by function; empty unless the options ask */
    size_t overlong_count;  /* of paths */
};

static uint32_t intern_function(struct naming *naming, struct function function)
{
    struct names *names = naming->names;
    const struct names_options *options = naming->options;
    uint32_t id = ID_INDEX_INTERN(&naming->function_ids, function_hash(function), known,
                                  function_equal(names->functions.items[known], function));
    if (id == names->functions.count) {
        vector_push(&names->functions, function);
        if (options->ends_path)
            vector_push(&naming->ends_path, options->ends_path(options->context, &function));
    }
    return id;
}

static void add_inlined_sites(struct naming *naming, struct site own,
                              const struct source_chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        struct site site = own;
        site.source = &chain->frames[i];
        const char *name = site.source->function;
        if (i + 1 < chain->count)
            site.function = intern_function(
                naming, (struct function){name ? name : "??", own.location->object, 0, true});
        vector_push(&naming->names->sites, site);
    }
}

static struct function function_at(const struct location *location, const struct symbol *symbol)
{
    return symbol ? (struct function){symbol_name(symbol), symbol->object, symbol->start}
                  : (struct function){NULL, location->key.object, location->key.offset};
}

static const struct symbol *symbol_at(struct location *location)
{
    return location->key.object ? location_symbol(location) : NULL;
}

static void prefetch_function(const struct naming *naming, struct location *location)
{
    uint64_t hash = function_hash(function_at(location, symbol_at(location)));
    memory_prefetch(id_index_first_slot(&naming->function_ids, hash));
}

static struct location_sites add_sites(struct naming *naming, struct location *location,
                                       unsigned uses)
{
    const struct symbol *symbol = symbol_at(location);
    struct site own = {&location->key, symbol, NULL,
                       intern_function(naming, function_at(location, symbol))};
    const struct source_chain *chain =
        uses & LOOKUP_SOURCE && location->key.object ? location_source(location) : NULL;
    if (chain && chain->count)
        own.source = &chain->frames[0];

    struct location_sites sites = {(uint32_t)naming->names->sites.count};
    vector_push(&naming->names->sites, own);
    if (naming->options->inlines && chain && chain->count > 1) {
        add_inlined_sites(naming, own, chain);
        sites.inlined = (uint32_t)chain->count;
    }
    return sites;
}

/* What has to be known of each location: a set of enum lookup_need, by id. */
static uint8_t *find_uses(const struct profile *profile, location_id limit,
                          const struct names_options *options)
{
    uint8_t *uses = NEW_ARRAY(uint8_t, limit);
    uint8_t of_entry = LOOKUP_SYMBOL | (options->source_lines ? LOOKUP_SOURCE : 0);
    uint8_t of_frame = of_entry | (options->inlines ? LOOKUP_SOURCE : 0);
    VECTOR_FOR_EACH (entry, &profile->entries) {
        if (profile_context(profile, entry->key.context)->is_filtered_out &&
            !options->hides_unnamed)
            continue;
        uses[entry->key.location] |= of_entry;
        uses[entry->key.target] |= of_entry;
        struct profile_stack stack = profile_stack(profile, entry->key.stack);
        for (size_t i = 0; i < stack.count; i++)
            uses[stack.locations[i]] |= of_frame;
    }
    uses[NO_LOCATION] = 0;
    return uses;
}

/* `sites` has room for PATH_MOST_SITES. */
static struct path expand_stack(struct naming *naming, struct profile_stack stack, uint32_t *sites)
{
    struct names *names = naming->names;
    struct path path = {0};
    bool is_overlong = false;
    for (size_t i = 0; i < stack.count; i++) {
        struct location_sites at = names->of_location[stack.locations[i]];
        if (naming->options->hides_unnamed && !names->sites.items[at.own].symbol)
            continue;
        if (naming->ends_path.count && naming->ends_path.items[names->sites.items[at.own].function])
            path = (struct path){.is_cut = true};
        uint32_t site = at.inlined ? at.own + 1 : at.own;
        while (site <= at.own + at.inlined && path.count < PATH_MOST_SITES)
            sites[path.count++] = site++;
        is_overlong = site <= at.own + at.inlined;
    }
    naming->overlong_count += is_overlong;
    if (path.count)
        path.sites = arena_copy(&names->arena, sites, path.count * sizeof *sites);
    return path;
}

static void expand_stacks(struct naming *naming, const struct profile *profile)
{
    AUTO_FREE uint32_t *sites = NEW_ARRAY(uint32_t, PATH_MOST_SITES);
    struct path *paths = naming->names->paths = NEW_ARRAY(struct path, profile->stack_count);
    VECTOR_FOR_EACH (entry, &profile->entries) {
        uint32_t stack = entry->key.stack;
        if (stack != EMPTY_STACK && !paths[stack].count)
            paths[stack] = expand_stack(naming, profile_stack(profile, stack), sites);
    }
}

struct names *names_new(const struct profile *profile, const struct location_table *locations,
                        const struct names_options *options)
{
    location_id limit = MAX(location_table_limit(locations), 1U);
    AUTO_FREE uint8_t *uses = find_uses(profile, limit, options);
    lookup_in_parallel(locations, uses, limit, profile->jobs);

    struct names *names = NEW(struct names);
    struct naming naming = {names, options};
    names->of_location = NEW_ARRAY(struct location_sites, limit);
    id_index_reserve(&naming.function_ids, limit);
    vector_reserve(&names->functions, limit);
    vector_reserve(&names->sites, limit);
    /* Site 0 stands for NO_LOCATION and for whatever was left unnamed. */
    add_sites(&naming, ARENA_NEW(&names->arena, struct location), 0);
    for (location_id id = 1; id < limit; id++) {
        if (id + PREFETCH_DISTANCE < limit && uses[id + PREFETCH_DISTANCE])
            prefetch_function(&naming, location_table_get(locations, id + PREFETCH_DISTANCE));
        if (uses[id])
            names->of_location[id] =
                add_sites(&naming, location_table_get(locations, id), uses[id]);
    }
    expand_stacks(&naming, profile);
    if (naming.overlong_count)
        log_warning("%zu distinct stacks have more than %d frames, and lose their outermost; "
                    "`perch script` shows them whole",
                    naming.overlong_count, PATH_MOST_SITES);
    id_index_release(&naming.function_ids);
    vector_release(&naming.ends_path);
    return names;
}

void names_free(struct names *names)
{
    vector_release(&names->functions);
    vector_release(&names->sites);
    free(names->of_location);
    free(names->paths);
    arena_release(&names->arena);
    free(names);
}

int object_compare(const struct object *a, const struct object *b)
{
    if (a == b || !a || !b)
        return COMPARE(!a, !b);
    int order = strcmp(object_name(a), object_name(b));
    return order ? order : COMPARE(object_index(a), object_index(b));
}

int function_compare(const struct function *a, const struct function *b)
{
    int order = a->name && b->name ? strcmp(a->name, b->name) : COMPARE(!a->name, !b->name);
    if (!order)
        order = COMPARE(a->offset, b->offset);
    if (!order)
        order = COMPARE(a->is_inlined, b->is_inlined);
    return order ? order : object_compare(a->object, b->object);
}

void function_format(struct buffer *out, const struct function *function)
{
    if (function->name) {
        buffer_text(out, function->name);
        if (function->is_inlined)
            buffer_text(out, " (inlined)");
        return;
    }
    if (function->offset)
        buffer_text(out, "0x");
    buffer_hex(out, function->offset, 0);
}
