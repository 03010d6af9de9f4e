#include "object/symbol_table.h"

#include <inttypes.h>

#include "base/lock.h"
#include "base/number.h"
#include "base/text.h"
#include "object/demangle.h"

enum { RADIX_BITS = 11, RADIX = 1 << RADIX_BITS, MOST_NESTING = 64, MOST_ALIASES_COMPARED = 1024 };

#define STUB_SUFFIX "@plt"

struct named_symbol {
    struct symbol symbol; /* first, so that pointers convert */
    struct symbol_table *table;
    bool is_label;
    const char *linkage_name;
    _Atomic(const char *) name;
};

void symbol_entries_sort(symbol_entries *entries)
{
    uint64_t varying_bits = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < entries->count; i++) {
        varying_bits |= entries->items[i].start ^ entries->items[0].start;
        is_sorted &= entries->items[i - 1].start <= entries->items[i].start;
    }
    if (is_sorted)
        return;
    struct symbol_entry *from = entries->items;
    struct symbol_entry *to = memory_resize(NULL, entries->count, sizeof *to);
    for (unsigned shift = 0; shift < 64; shift += RADIX_BITS) {
        if ((varying_bits >> shift) % RADIX == 0)
            continue;
        uint32_t places[RADIX + 1] = {0};
        for (size_t i = 0; i < entries->count; i++)
            places[(from[i].start >> shift) % RADIX + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < entries->count; i++)
            to[places[(from[i].start >> shift) % RADIX]++] = from[i];
        struct symbol_entry *spare = from;
        from = to;
        to = spare;
    }
    free(to);
    entries->items = from;
    entries->capacity = entries->count;
}

static const struct symbol_entry *first_of_group(const struct symbol_table *table, size_t group)
{
    return &table->entries.items[table->groups.items[group]];
}

static size_t bucket_of(const struct symbol_table *table, uint64_t offset)
{
    return (offset - table->entries.items[0].start) >> table->bucket_shift;
}

/* A search of the whole table would miss the processor's cache at most of its steps. */
static void fill_buckets(struct symbol_table *table)
{
    uint64_t last_start = vector_last(&table->entries)->start;
    while (bucket_of(table, last_start) > table->groups.count)
        table->bucket_shift++;
    vector_reserve(&table->buckets, bucket_of(table, last_start) + 2);
    for (uint32_t group = 0; group < table->groups.count; group++)
        while (table->buckets.count <= bucket_of(table, first_of_group(table, group)->start))
            table->buckets.items[table->buckets.count++] = group;
    table->buckets.items[table->buckets.count++] = (uint32_t)table->groups.count;
}

void symbol_table_finish(struct symbol_table *table)
{
    symbol_entries_sort(&table->entries);
    vector_reserve(&table->groups, table->entries.count);
    struct symbol_entry *entries = table->entries.items;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < table->entries.count; i++) {
        struct symbol_entry *entry = &entries[i];
        uint64_t gap = i + 1 < table->entries.count ? entry[1].start - entry->start : UINT64_MAX;
        /* Of open-ended aliases only the last gets a size, so it is chosen, as in perf. */
        if (entry->is_open_ended)
            entry->size = (uint32_t)MIN(entry->size, gap);
        if (i == 0 || entry[-1].start != entry->start) {
            table->groups.items[table->groups.count++] = i;
            longest = 0;
        }
        longest = MAX(longest, entry->size);
        if (gap && longest > gap)
            vector_push(&table->enclosing, (uint32_t)table->groups.count - 1);
    }
    if (table->groups.count)
        fill_buckets(table);
    table->symbols = NEW_ARRAY(__typeof__(*table->symbols), table->groups.count + 1);
}

void symbol_table_release(struct symbol_table *table)
{
    vector_release(&table->entries);
    vector_release(&table->groups);
    vector_release(&table->enclosing);
    vector_release(&table->buckets);
    free(table->symbols);
    arena_release(&table->arena);
}

static const struct symbol_entry *end_of_group(const struct symbol_table *table, size_t group)
{
    return group + 1 < table->groups.count ? first_of_group(table, group + 1)
                                           : table->entries.items + table->entries.count;
}

static size_t groups_up_to(const struct symbol_table *table, uint64_t offset)
{
    if (!table->groups.count || offset < table->entries.items[0].start)
        return 0;
    size_t bucket = bucket_of(table, offset);
    if (bucket >= table->buckets.count - 1)
        return table->groups.count;
    size_t first = table->buckets.items[bucket], count = table->buckets.items[bucket + 1] - first;
    return first + PARTITION_POINT(i, count, first_of_group(table, first + i)->start <= offset);
}

static char *copy_name(const struct symbol_entry *entry)
{
    int length = entry->name_length ? entry->name_length : SYMBOL_MOST_NAME_BYTES;
    bool is_cut = strnlen(entry->name, (size_t)length) == SYMBOL_MOST_NAME_BYTES;
    return text_format("%.*s%s", length, entry->name, is_cut ? "..." : "");
}

static char *copy_shown_name(const struct symbol_table *table, const struct symbol_entry *entry)
{
    AUTO_FREE char *name = copy_name(entry);
    char *demangled = table->demangles ? demangle(name) : NULL;
    return demangled ? demangled : TAKE(name);
}

static unsigned rank(const struct symbol_entry *entry)
{
    return (entry->size > 0) << 5 | (entry->form != SYMBOL_PLAIN) << 4 |
           (unsigned)!entry->is_label << 3 | entry->binding;
}

/* perf's order: size, type and binding, then fewer leading underscores, then the longer name. */
static bool is_better_alias(const struct symbol_table *table, const struct symbol_entry *entry,
                            const struct symbol_entry *best)
{
    if (rank(entry) != rank(best) || entry->form != SYMBOL_PLAIN)
        return rank(entry) > rank(best);
    AUTO_FREE char *name = copy_shown_name(table, entry);
    AUTO_FREE char *best_name = copy_shown_name(table, best);
    if (strspn(name, "_") != strspn(best_name, "_"))
        return strspn(name, "_") < strspn(best_name, "_");
    if (strlen(name) != strlen(best_name))
        return strlen(name) > strlen(best_name);
    return text_starts_with(best_name, "SyS") || text_starts_with(best_name, "compat_SyS");
}

static const struct symbol_entry *choose_alias(const struct symbol_table *table, size_t group)
{
    const struct symbol_entry *first = first_of_group(table, group), *best = first;
    for (const struct symbol_entry *entry = first + 1; entry < end_of_group(table, group); entry++)
        if (entry - first < MOST_ALIASES_COMPARED ? is_better_alias(table, entry, best)
                                                  : rank(entry) > rank(best))
            best = entry;
    return best;
}

static uint32_t longest_alias(const struct symbol_table *table, size_t group)
{
    uint32_t longest = 0;
    for (const struct symbol_entry *entry = first_of_group(table, group);
         entry < end_of_group(table, group); entry++)
        longest = MAX(longest, entry->size);
    return longest;
}

static char *copy_linkage_name(const struct symbol_table *table, const struct symbol_entry *entry)
{
    if (entry->form == SYMBOL_PLAIN)
        return copy_name(entry);
    const struct symbol_entry *named = entry;
    if (entry->form == SYMBOL_INDIRECT_STUB) {
        size_t count = groups_up_to(table, entry->target);
        named = count ? choose_alias(table, count - 1) : NULL;
        if (!named || named->start != entry->target || named->form != SYMBOL_PLAIN)
            return text_format("offset_%#" PRIx64 STUB_SUFFIX, entry->start);
    }
    AUTO_FREE char *name = copy_name(named);
    return text_format("%s" STUB_SUFFIX, name);
}

/* The caller holds the mutex. */
static const char *keep_printable(struct symbol_table *table, const char *text)
{
    return text_printable(&table->arena, arena_string(&table->arena, text));
}

const struct symbol *symbol_table_at(struct symbol_table *table, size_t index)
{
    struct named_symbol *named = atomic_load(&table->symbols[index]);
    if (named)
        return &named->symbol;
    const struct symbol_entry *entry = choose_alias(table, index);
    AUTO_FREE char *name = copy_linkage_name(table, entry);
    LOCK_SCOPE(&table->mutex);
    named = atomic_load(&table->symbols[index]);
    if (!named) {
        uint64_t size = MIN(longest_alias(table, index), UINT64_MAX - entry->start);
        named = ARENA_NEW(&table->arena, struct named_symbol);
        named->symbol = (struct symbol){table->object, entry->start, entry->start + size};
        named->table = table;
        named->is_label = entry->is_label;
        named->linkage_name = keep_printable(table, name);
        atomic_store(&table->symbols[index], named);
    }
    return &named->symbol;
}

const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t offset)
{
    size_t count = groups_up_to(table, offset);
    if (!count)
        return NULL;
    const struct symbol *symbol = symbol_table_at(table, count - 1);
    if (offset < symbol->end)
        return symbol;
    size_t outer =
        PARTITION_POINT(i, table->enclosing.count, table->enclosing.items[i] < count - 1);
    for (size_t step = 1; step <= MIN(outer, (size_t)MOST_NESTING); step++) {
        symbol = symbol_table_at(table, table->enclosing.items[outer - step]);
        if (offset < symbol->end)
            return symbol;
    }
    return NULL;
}

const char *symbol_table_demangle(struct symbol_table *table, const char *linkage_name)
{
    AUTO_FREE char *name = table->demangles ? demangle(linkage_name) : NULL;
    if (name && text_ends_with(linkage_name, STUB_SUFFIX)) {
        AUTO_FREE char *function = name;
        name = text_format("%s" STUB_SUFFIX, function);
    }
    LOCK_SCOPE(&table->mutex);
    return keep_printable(table, name ? name : linkage_name);
}

bool symbol_is_label(const struct symbol *symbol)
{
    return ((const struct named_symbol *)symbol)->is_label;
}

const char *symbol_linkage_name(const struct symbol *symbol)
{
    return ((const struct named_symbol *)symbol)->linkage_name;
}

const char *symbol_name(const struct symbol *symbol)
{
    struct named_symbol *named = (struct named_symbol *)symbol;
    const char *name = atomic_load(&named->name);
    if (name)
        return name;
    const char *made = symbol_table_demangle(named->table, named->linkage_name);
    return atomic_compare_exchange_strong(&named->name, &name, made) ? made : name;
}
