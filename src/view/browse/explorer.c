#include "view/browse/explorer.h"

#include "base/hash_map.h"
#include "base/number.h"
#include "base/text.h"

static bool keeps_entry(void *context, const struct profile_entry *entry)
{
    const struct explorer *explorer = context;
    const struct zoom *zoom = explorer_find_zoom(explorer, false);
    if (!zoom)
        return true;
    const struct profile_context *who =
        profile_context(explorer->report->profile, entry->key.context);
    if (zoom->kind == ZOOM_COMMAND)
        return text_equal(who->comm, zoom->comm);
    return zoom->id == (zoom->kind == ZOOM_THREAD ? who->tid : who->pid);
}

static bool keeps_site(void *context, const struct site *site)
{
    const struct zoom *zoom = explorer_find_zoom(context, true);
    return !zoom || (zoom->kind == ZOOM_KERNEL ? site->location->cpu_mode == CPU_MODE_KERNEL
                                               : site->location->object == zoom->object);
}

void explorer_init(struct explorer *explorer, struct report *report)
{
    *explorer = (struct explorer){report};
    report->options.extra_fields |= PROFILE_COMM | PROFILE_THREAD;
    report->options.keeps = keeps_entry;
    report->options.keeps_site = keeps_site;
    report->options.keeps_context = explorer;
}

void explorer_release(struct explorer *explorer)
{
    explorer_forget(explorer);
    code_counter_freep(&explorer->branch_counter);
    vector_release(&explorer->zooms);
    arena_release(&explorer->texts);
    *explorer = (struct explorer){0};
}

static struct code_counter *new_code_counter(const struct session *session, unsigned jobs)
{
    return code_counter_new(&(struct code_counter_options){
        jobs, session->locations, .stacks_are_filtered = session->options.filter.branches});
}

/* A profile keeps too little of the branches for a listing, so those are counted on the side. */
static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    struct explorer *explorer = context;
    struct report *report = explorer->report;
    TRY(report_sink(report).start(report, events, needs));
    bool has_branches = report->mode == REPORT_BRANCHES;
    VECTOR_FOR_EACH (event, events)
        has_branches |= attr_has_recent_branches(&(*event)->attr);
    if (!has_branches)
        return NULL;
    explorer->branch_counter = new_code_counter(report->session, report->session->options.jobs);
    explorer->branch_sink = code_counter_sink(explorer->branch_counter);
    needs->branches = true;
    return explorer->branch_sink.start(explorer->branch_counter, events, needs);
}

static void count_sample(void *context, struct sink_worker *worker, const struct sample *sample)
{
    const struct explorer *explorer = context;
    profile_count(explorer->report->profile, worker->number, sample);
    if (explorer->branch_counter && !sample->is_filtered_out)
        explorer->branch_sink.sample(explorer->branch_counter, worker, sample);
}

struct sink explorer_sink(struct explorer *explorer)
{
    return (struct sink){.context = explorer, .start = start, .sample = count_sample};
}

const struct report_table *explorer_table(const struct explorer *explorer)
{
    size_t count = explorer->report->tables.count;
    return count ? explorer->report->tables.items[MIN(explorer->table, count - 1)] : NULL;
}

void explorer_forget(struct explorer *explorer)
{
    code_counts_freep(&explorer->counts);
    explorer->counts = NULL;
}

struct error *explorer_arrange(struct explorer *explorer, const struct report_options *options)
{
    struct report *report = explorer->report;
    struct report_options before = report->options;
    explorer_forget(explorer);
    report->options = *options;
    struct error *error = report_rearrange(report);
    if (error) {
        report->options = before;
        error_free(report_rearrange(report));
    }
    return error;
}

const struct zoom *explorer_find_zoom(const struct explorer *explorer, bool on_code)
{
    VECTOR_FOR_EACH (zoom, &explorer->zooms) {
        if (zoom_is_on_code(zoom) == on_code)
            return zoom;
    }
    return NULL;
}

void explorer_remove_zoom(struct explorer *explorer, const struct zoom *zoom)
{
    explorer->zooms.items[zoom - explorer->zooms.items] = *vector_last(&explorer->zooms);
    explorer->zooms.count--;
}

void explorer_describe(const struct explorer *explorer, struct buffer *out)
{
    VECTOR_FOR_EACH (zoom, &explorer->zooms) {
        if (zoom->kind == ZOOM_KERNEL)
            buffer_text(out, ", kernel only");
        else if (zoom->kind == ZOOM_BINARY)
            buffer_format(out, ", binary: %s",
                          zoom->object ? object_short_name(zoom->object) : "[unknown]");
        else if (zoom->kind == ZOOM_COMMAND)
            buffer_format(out, ", command: %s", zoom->comm);
        else
            buffer_format(out, ", %s: %s (%d)", zoom->kind == ZOOM_THREAD ? "thread" : "process",
                          zoom->comm, zoom->id);
    }
    if (explorer->report->options.symbol_filter)
        buffer_format(out, ", symbols: %s", explorer->report->options.symbol_filter);
}

static const struct cell *cell_named(const struct report_table *table, const struct report_row *row,
                                     const char *name)
{
    const struct report_column *column = report_layout_find(&table->layout, name);
    return column ? row->cells[column->cell] : NULL;
}

static int compare_shares(const void *left, const void *right)
{
    const struct thread_share *a = left, *b = right;
    return COMPARE(b->period, a->period) ?: COMPARE(a->zoom.id, b->zoom.id);
}

DEFINE_HASH_MAP(thread_places, uint64_t, size_t, hash_u64, EQUAL_SCALARS)

void explorer_list_threads(const struct explorer *explorer, const struct report_row *row,
                           thread_shares *threads)
{
    const struct report *report = explorer->report;
    const struct report_table *table = explorer_table(explorer);
    const struct cell *comm = cell_named(table, row, "comm"), *tid = cell_named(table, row, "pid"),
                      *pid = cell_named(table, row, "tgid");
    CLEANUP(thread_places_release) struct thread_places places = {0};
    VECTOR_FOR_EACH (index, &table->entries) {
        const struct profile_entry *entry = &report->profile->entries.items[*index];
        const struct profile_context *who = profile_context(report->profile, entry->key.context);
        if ((comm && !text_equal(comm->text, who->comm)) ||
            (tid && tid->rank != (uint32_t)who->tid) || (pid && pid->rank != (uint32_t)who->pid))
            continue;
        struct thread_id thread = {who->pid, pid && !tid ? who->pid : who->tid};
        bool is_new;
        size_t *place = &thread_places_insert(&places, (uint32_t)thread.tid, &is_new)->value;
        if (is_new) {
            const char *name =
                comm ? who->comm
                     : timeline_find(report->session->timeline, thread, LAST_MOMENT).task.comm;
            *place = threads->count;
            vector_push(threads, (struct thread_share){
                                     {pid && !tid ? ZOOM_PROCESS : ZOOM_THREAD, thread.tid, name}});
        }
        threads->items[*place].period += entry->weight.period;
    }
    vector_sort(threads, compare_shares);
}

static struct code_counts *count_entries(const struct explorer *explorer)
{
    const struct report *report = explorer->report;
    const struct report_table *table = explorer_table(explorer);
    CLEANUP(code_counter_freep) struct code_counter *counter = new_code_counter(report->session, 1);
    struct sink sink = code_counter_sink(counter);
    error_free(sink.start(counter, &report->session->recording->events, &sink.needs));
    struct sink_worker worker = {0};
    for (size_t i = 0; table && i < table->entries.count; i++) {
        const struct profile_entry *entry =
            &report->profile->entries.items[table->entries.items[i]];
        struct sample sample = {
            .event = profile_context(report->profile, entry->key.context)->event,
            .location = entry->key.location,
            .count = entry->weight.count,
            .period = entry->weight.period,
        };
        sink.sample(counter, &worker, &sample);
    }
    return code_counter_merge(counter);
}

const struct code_counts *explorer_code_counts(struct explorer *explorer)
{
    if (!explorer->counts)
        explorer->counts = explorer->branch_counter ? code_counter_merge(explorer->branch_counter)
                                                    : count_entries(explorer);
    return explorer->counts;
}
