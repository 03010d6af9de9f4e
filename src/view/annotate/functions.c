#include "view/annotate/functions.h"

#include <inttypes.h>

#include "base/hash_map.h"
#include "base/number.h"
#include "base/percent.h"
#include "base/spelling.h"
#include "base/text.h"
#include "object/elf_file.h"
#include "unwind/function_bounds.h"

/* Stubs without names or unwind data, such as a static program's, are listed by the section. */
static bool find_stub_section(struct place place, struct code_function *function)
{
    static const char *const names[] = {".plt", ".iplt", ".plt.got", ".plt.sec"};
    const struct elf_file *file =
        object_kind(place.object) == OBJECT_FILE ? object_elf(place.object) : NULL;
    for (size_t i = 0; file && i < ARRAY_COUNT(names); i++) {
        const struct elf_section *section = elf_file_section(file, names[i]);
        if (section && place.offset - section->header.sh_offset < section->bytes.size) {
            function->start = section->header.sh_offset;
            function->end = function->start + section->bytes.size;
            return true;
        }
    }
    return false;
}

bool code_function_at(struct place place, struct code_function *function)
{
    if (!place.object)
        return false;
    const struct symbol *symbol = object_find_symbol(place.object, place.offset);
    *function = (struct code_function){place.object, .symbol = symbol};
    if (!symbol)
        return find_stub_section(place, function) ||
               object_find_function_bounds(place.object, place.offset, &function->start,
                                           &function->end);
    function->start = symbol->start;
    function->end = symbol->end;
    return true;
}

static uint64_t start_address(const struct code_function *function)
{
    return place_address((struct place){function->object, function->start});
}

const char *code_function_name(const struct code_function *function, struct arena *arena)
{
    return function->symbol ? symbol_name(function->symbol)
                            : arena_format(arena, "0x%" PRIx64, start_address(function));
}

static int compare_heat(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    int order = COMPARE(b->first_share, a->first_share) ?: COMPARE(b->share, a->share);
    order = order ?: strcmp(object_name(a->function.object), object_name(b->function.object));
    return order
               ?: place_compare((struct place){a->function.object, a->function.start},
                                (struct place){b->function.object, b->function.start});
}

static uint64_t hash_place(struct place place)
{
    return hash_pair((uintptr_t)place.object, place.offset);
}

#define EQUAL_PLACES(a, b) (place_compare(a, b) == 0)
DEFINE_HASH_MAP(index_by_place, struct place, size_t, hash_place, EQUAL_PLACES)

struct collector {
    struct hot_functions *functions;
    struct index_by_place indexes;
    size_t column_count;
    VECTOR(uint64_t) periods; /* by function, then column */
};

NEVER_NULL static uint64_t *period_of(struct collector *collector, size_t function, size_t column)
{
    return vector_at_grown(&collector->periods, function * collector->column_count + column);
}

static bool find_or_add(struct collector *collector, struct place place, size_t *index)
{
    struct code_function function;
    if (!code_function_at(place, &function))
        return false;
    bool is_new;
    struct index_by_place_entry *entry = index_by_place_insert(
        &collector->indexes, (struct place){function.object, function.start}, &is_new);
    if (is_new) {
        entry->value = collector->functions->list.count;
        vector_push(&collector->functions->list, (struct hot_function){function});
    }
    *index = entry->value;
    return true;
}

static void set_shares(struct collector *collector, const struct code_counts *counts)
{
    for (size_t i = 0; i < collector->functions->list.count; i++) {
        struct hot_function *hot = &collector->functions->list.items[i];
        for (size_t column = 0; column < collector->column_count; column++) {
            double share = percent_of(*period_of(collector, i, column),
                                      counts->columns.items[column].total.period);
            hot->share = MAX(hot->share, share);
            if (column == 0)
                hot->first_share = share;
        }
    }
}

void hot_functions_collect(struct hot_functions *functions, const struct code_counts *counts,
                           const struct filter *scope)
{
    struct collector collector = {functions, .column_count = counts->columns.count};
    size_t index;
    VECTOR_FOR_EACH (hit, &counts->hits) {
        if (scope && !filter_accepts_place(scope, hit->place.object, hit->place.offset))
            continue;
        if (find_or_add(&collector, hit->place, &index))
            *period_of(&collector, index, hit->column) += hit->weight.period;
        else
            functions->homeless_samples += hit->weight.samples;
    }
    set_shares(&collector, counts);
    vector_sort(&functions->list, compare_heat);
    index_by_place_release(&collector.indexes);
    vector_release(&collector.periods);
}

/* Without its parameters, a C++ name stands for every overload. */
static bool has_name(const struct symbol *symbol, const char *name)
{
    if (!symbol)
        return false;
    const char *shown = symbol_name(symbol);
    return text_equal(symbol_linkage_name(symbol), name) ||
           (text_starts_with(shown, name) && (!shown[strlen(name)] || shown[strlen(name)] == '('));
}

static bool parse_address(const char *name, uint64_t *address)
{
    return text_starts_with(name, "0x") && number_parse(name, address);
}

static bool is_wanted(const struct code_function *function, const char *name)
{
    uint64_t address;
    if (parse_address(name, &address))
        return address - start_address(function) < function->end - function->start;
    return has_name(function->symbol, name);
}

static void add_if_in_scope(struct hot_functions *functions, const struct filter *scope,
                            struct place place)
{
    struct code_function function;
    if (code_function_at(place, &function) &&
        filter_accepts_place(scope, place.object, place.offset))
        vector_push(&functions->list, (struct hot_function){function});
}

static void add_cold_functions(struct hot_functions *functions, struct object *object,
                               const struct filter *scope, struct spelling *spelling)
{
    uint64_t address, offset;
    if (parse_address(spelling->typed, &address)) {
        if (object_address_to_offset(object, address, &offset))
            add_if_in_scope(functions, scope, (struct place){object, offset});
        return;
    }
    for (size_t i = 0, count = object_symbol_count(object); i < count; i++) {
        const struct symbol *symbol = object_symbol_at(object, i);
        if (has_name(symbol, spelling->typed))
            add_if_in_scope(functions, scope, (struct place){object, symbol->start});
        else if (filter_accepts_place(scope, object, symbol->start))
            spelling_offer(spelling, symbol_name(symbol));
    }
}

struct error *hot_functions_choose(struct hot_functions *functions,
                                   const struct code_counts *counts, const struct filter *scope,
                                   const char *name)
{
    struct spelling among_hot = {name}, among_all = {name};
    size_t kept = 0;
    VECTOR_FOR_EACH (hot, &functions->list) {
        if (is_wanted(&hot->function, name))
            functions->list.items[kept++] = *hot;
        else if (hot->function.symbol)
            spelling_offer(&among_hot, symbol_name(hot->function.symbol));
    }
    functions->list.count = kept;
    functions->homeless_samples = 0;

    const struct object *previous = NULL;
    for (size_t i = 0; !kept && i < counts->hits.count; i++) {
        struct object *object = counts->hits.items[i].place.object;
        if (object != previous)
            add_cold_functions(functions, object, scope, &among_all);
        previous = object;
    }
    if (functions->list.count)
        return NULL;
    CLEANUP(buffer_release) struct buffer advice = {0};
    spelling_suggest(among_hot.count ? &among_hot : &among_all, &advice);
    return error_new("no sampled binary has a function '%s'%s", name,
                     advice.size ? buffer_string(&advice) : "; `perch report` lists the names");
}

void hot_functions_limit(struct hot_functions *functions, double percent)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (hot, &functions->list) {
        if (hot->share >= percent)
            functions->list.items[kept++] = *hot;
    }
    functions->list.count = kept;
}

void hot_functions_release(struct hot_functions *functions)
{
    vector_release(&functions->list);
}
