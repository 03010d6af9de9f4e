#include "pipeline/filter.h"

#include "base/cpu_list.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "object/object.h"
#include "pipeline/time_ranges.h"
#include "sample/branch_filter.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_ACCEPTED, VERDICT_REJECTED };

typedef VECTOR(int32_t) id_list;

struct filter {
    text_list comms, dsos, symbols;
    id_list pids, tids;
    VECTOR(bool) is_cpu_chosen; /* empty means all */
    struct time_ranges times;
    uint64_t branch_types;
};

static struct error *add_lines_of(text_list *names, const char *path)
{
    CLEANUP(buffer_release) struct buffer contents = {0};
    TRY(file_read(path, &contents));
    struct text_lines lines = text_lines_of(buffer_bytes(&contents));
    for (struct span line; text_next_line(&lines, &line);) {
        AUTO_FREE char *text = text_copy_part((const char *)line.data, line.size);
        text_split(names, text, "");
    }
    return names->count ? NULL : error_new("%s: lists no name; put one on each line", path);
}

/* As in perf, file://PATH stands for that file's lines. */
static struct error *parse_names(text_list *names, const char *list)
{
    CLEANUP(text_list_release) text_list pieces = {0};
    text_split(&pieces, list ? list : "", ",");
    VECTOR_FOR_EACH (piece, &pieces) {
        if (text_starts_with(*piece, "file://"))
            TRY(add_lines_of(names, *piece + strlen("file://")));
        else
            vector_push(names, text_copy(*piece));
    }
    /* A C++ name may hold commas itself. */
    if (pieces.count > 1)
        vector_push(names, text_copy(list));
    return NULL;
}

static struct error *parse_ids(id_list *ids, const char *list, const char *option)
{
    CLEANUP(text_list_release) text_list pieces = {0};
    text_split(&pieces, list ? list : "", ",");
    VECTOR_FOR_EACH (piece, &pieces) {
        uint64_t id;
        if (!number_parse(*piece, &id) || id > INT32_MAX)
            return error_new("%s: '%s' is not an ID; give numbers with commas between", option,
                             *piece);
        vector_push(ids, (int32_t)id);
    }
    return NULL;
}

static struct error *parse_cpus(struct filter *filter, const char *list)
{
    AUTO_VECTOR cpu_list cpus = {0};
    TRY(error_prefix(cpu_list_parse(&cpus, list), "--cpu"));
    VECTOR_FOR_EACH (cpu, &cpus)
        *vector_at_grown(&filter->is_cpu_chosen, (size_t)*cpu) = true;
    return NULL;
}

struct error *filter_new(const struct filter_options *options, struct filter **made)
{
    CLEANUP(filter_freep) struct filter *filter = NEW(struct filter);
    TRY(parse_names(&filter->comms, options->comms));
    TRY(parse_names(&filter->dsos, options->dsos));
    TRY(parse_names(&filter->symbols, options->symbols));
    TRY(parse_ids(&filter->pids, options->pids, "--pid"));
    TRY(parse_ids(&filter->tids, options->tids, "--tid"));
    if (options->cpus)
        TRY(parse_cpus(filter, options->cpus));
    if (options->time)
        TRY(time_ranges_parse(&filter->times, options->time));
    if (options->branches)
        TRY(branch_filter_parse_for_analysis(options->branches, &filter->branch_types));
    *made = TAKE(filter);
    return NULL;
}

void filter_free(struct filter *filter)
{
    text_list_release(&filter->comms);
    text_list_release(&filter->dsos);
    text_list_release(&filter->symbols);
    vector_release(&filter->pids);
    vector_release(&filter->tids);
    vector_release(&filter->is_cpu_chosen);
    vector_release(&filter->times.list);
    free(filter);
}

bool filter_needs_time_span(const struct filter *filter)
{
    return filter->times.are_shares;
}

void filter_set_time_span(struct filter *filter, uint64_t first, uint64_t last)
{
    time_ranges_place(&filter->times, first, last);
}

bool filter_needs_location(const struct filter *filter)
{
    return filter->dsos.count || filter->symbols.count;
}

bool filter_is_empty(const struct filter *filter)
{
    return !filter_needs_location(filter) && !filter->comms.count && !filter->pids.count &&
           !filter->tids.count && !filter->is_cpu_chosen.count && !filter->times.list.count;
}

uint64_t filter_branch_types(const struct filter *filter)
{
    return filter->branch_types;
}

bool filter_covers_cpu(const struct filter *filter, uint32_t cpu)
{
    return !filter->is_cpu_chosen.count || cpu == NO_CPU ||
           (cpu < filter->is_cpu_chosen.count && filter->is_cpu_chosen.items[cpu]);
}

bool filter_covers_time(const struct filter *filter, uint64_t time)
{
    return time == NO_TIME || time_ranges_cover(&filter->times, time);
}

static bool accepts_id(const id_list *ids, int32_t wanted)
{
    VECTOR_FOR_EACH (id, ids)
        if (*id == wanted)
            return true;
    return !ids->count;
}

bool filter_accepts_place(const struct filter *filter, struct object *object, uint64_t offset)
{
    if (filter->dsos.count &&
        !(object && (text_list_contains(&filter->dsos, object_short_name(object)) ||
                     text_list_contains(&filter->dsos, object_name(object)))))
        return false;
    if (!filter->symbols.count)
        return true;
    const struct symbol *symbol = object ? object_find_symbol(object, offset) : NULL;
    return symbol && (text_list_contains(&filter->symbols, symbol_name(symbol)) ||
                      text_list_contains(&filter->symbols, symbol_linkage_name(symbol)));
}

static bool accepts_location(const struct filter *filter, const struct location *location)
{
    return filter_accepts_place(filter, location->key.object, location->key.offset);
}

bool filter_accepts(const struct filter *filter, struct filter_cache *cache,
                    const struct location_table *locations, const struct sample *sample)
{
    const struct task *task = sample->task;
    if (task->comm != cache->comm) {
        cache->comm = task->comm;
        cache->is_comm_accepted =
            !filter->comms.count || text_list_contains(&filter->comms, task->comm);
    }
    if (!cache->is_comm_accepted || !accepts_id(&filter->pids, task->pid) ||
        !accepts_id(&filter->tids, task->tid))
        return false;
    if (!filter_needs_location(filter))
        return true;
    uint8_t *verdict = vector_at_grown(&cache->verdicts, sample->location);
    if (*verdict == VERDICT_UNKNOWN)
        *verdict = accepts_location(filter, location_table_get(locations, sample->location))
                       ? VERDICT_ACCEPTED
                       : VERDICT_REJECTED;
    return *verdict == VERDICT_ACCEPTED;
}
