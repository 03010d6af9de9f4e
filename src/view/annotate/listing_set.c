#include "view/annotate/listing_set.h"

#include "base/parallel.h"

enum { MOST_HOT_FUNCTIONS = 200, MOST_FUNCTIONS = 400, MOST_CODE_BYTES = 512 << 10 };
#define LEAST_PERCENT 0.01

struct filling {
    struct listing_set *set;
    const struct listing_context *context;
    uint64_t code_bytes;
    size_t listed;
};

static bool is_same_object(const struct object *a, const struct object *b)
{
    return a == b || (b && text_equal(object_name(a), object_name(b)) &&
                      build_id_equal(object_build_id(a), object_build_id(b)));
}

uint32_t listing_set_find(const struct listing_set *set, struct place place)
{
    VECTOR_FOR_EACH (entry, &set->entries) {
        if (place.offset >= entry->function.start && place.offset < entry->function.end &&
            is_same_object(entry->function.object, place.object))
            return (uint32_t)(entry - set->entries.items);
    }
    return NO_INDEX;
}

uint32_t listing_entry_spot(const struct listing_entry *entry, uint64_t offset)
{
    const struct listing_instruction *items = entry->listing->instructions.items;
    size_t after =
        PARTITION_POINT(i, entry->listing->instructions.count,
                        items[i].address - items[0].address <= offset - entry->function.start);
    return entry->first_spot + (uint32_t)after - 1;
}

static struct error *add_function(struct filling *filling, const struct code_function *function)
{
    struct listing_set *set = filling->set;
    uint64_t size = function->end - function->start;
    if (set->entries.count == MOST_FUNCTIONS || size > MOST_CODE_BYTES - filling->code_bytes ||
        listing_set_find(set, (struct place){function->object, function->start}) != NO_INDEX)
        return NULL;
    TRY(listing_check(function));
    filling->code_bytes += size;
    vector_push(&set->entries, (struct listing_entry){*function});
    return NULL;
}

static void add_hot_functions(struct filling *filling, const struct filter *scope)
{
    CLEANUP(hot_functions_release) struct hot_functions hot = {0};
    hot_functions_collect(&hot, filling->context->counts, scope);
    hot_functions_limit(&hot, LEAST_PERCENT);
    for (size_t i = 0; i < hot.list.count && i < MOST_HOT_FUNCTIONS; i++) {
        CLEANUP(error_freep)
        struct error *problem = add_function(filling, &hot.list.items[i].function);
        if (problem && !text_list_contains(&filling->set->problems, problem->message))
            vector_push(&filling->set->problems, text_copy(problem->message));
    }
}

static void add_callees(struct filling *filling, const struct listing *listing)
{
    VECTOR_FOR_EACH (instruction, &listing->instructions) {
        if (!listing_has_target(instruction) || !instruction->target.function.object)
            continue;
        struct error *problem = add_function(filling, &instruction->target.function);
        error_freep(&problem);
    }
}

static void list_one(void *context, unsigned worker, size_t index)
{
    struct filling *filling = context;
    struct listing_entry *entry = &filling->set->entries.items[filling->listed + index];
    entry->listing = listing_new(filling->context, worker, &entry->function);
}

static void list_added(struct filling *filling, unsigned jobs)
{
    parallel_for(jobs, filling->set->entries.count - filling->listed, list_one, filling);
    filling->listed = filling->set->entries.count;
}

void listing_set_fill(struct listing_set *set, const struct listing_context *context,
                      const struct filter *scope, unsigned jobs)
{
    struct filling filling = {set, context};
    add_hot_functions(&filling, scope);
    list_added(&filling, jobs);
    for (size_t i = 0; i < filling.listed; i++)
        add_callees(&filling, set->entries.items[i].listing);
    list_added(&filling, jobs);

    uint32_t spot = NO_SPOT + 1;
    VECTOR_FOR_EACH (entry, &set->entries) {
        entry->first_spot = spot;
        spot += (uint32_t)entry->listing->instructions.count;
    }
}

void listing_set_release(struct listing_set *set)
{
    VECTOR_FOR_EACH (entry, &set->entries)
        listing_free(entry->listing);
    vector_release(&set->entries);
    text_list_release(&set->problems);
}
