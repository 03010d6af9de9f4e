#include "view/report/layout.h"

#include "base/number.h"
#include "base/text.h"
#include "view/report/keys_trace.h"

struct planner {
    struct report_layout *layout;
    struct report *report;
    const struct event *event;
    unsigned level;
    unsigned order_count;
    bool is_sorting; /* the words being read are those of --sort */
};

static const char *default_sort(const struct report *report)
{
    if (report->mode == REPORT_BRANCHES)
        return "comm,dso_from,symbol_from,symbol_to,cycles";
    if (report->mode == REPORT_MEMORY)
        return "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,"
               "local_ins_lat,local_p_stage_cyc";
    if (report->options.branch_history)
        return "srcline,sym,dso,callchain_branch_predicted,callchain_branch_abort,"
               "callchain_branch_cycles,ipc_null";
    VECTOR_FOR_EACH (event, &report->session->recording->events) {
        if ((*event)->attr.type != PERF_TYPE_TRACEPOINT ||
            !((*event)->attr.sample_type & PERF_SAMPLE_RAW))
            return "comm,dso,symbol";
    }
    return "trace";
}

static const struct report_key *const key_tables[] = {code_keys, task_keys, memory_keys, trace_keys,
                                                      branch_keys};

/* As in perf, a key may be shortened, and the first that fits is meant. */
static const struct report_key *find_key(const char *word, bool may_be_short,
                                         const struct report_key **table)
{
    size_t length = strlen(word) + !may_be_short;
    for (size_t i = 0; i < ARRAY_COUNT(key_tables); i++) {
        for (const struct report_key *key = *table = key_tables[i]; key->name; key++) {
            if (strncasecmp(key->name, word, length) == 0)
                return key;
        }
    }
    return NULL;
}

static struct error *refuse_word(const char *word, const char *option)
{
    CLEANUP(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < ARRAY_COUNT(key_tables); i++) {
        for (const struct report_key *key = key_tables[i]; key->name; key++)
            buffer_format(&names, " %s", key->name);
    }
    report_metric_list_names(&names);
    return error_new("%s: perch has no key '%s'; choose from:%s; or a tracepoint's fields", option,
                     word, buffer_string(&names));
}

static void sort_by(struct planner *planner, unsigned index)
{
    for (unsigned i = 0; i < planner->order_count; i++) {
        if (planner->layout->order[i] == index)
            return;
    }
    planner->layout->order[planner->order_count++] = index;
}

static struct error *add_column(struct planner *planner, struct report_column column)
{
    struct report_layout *layout = planner->layout;
    unsigned index = 0;
    while (index < layout->column_count && !text_equal(layout->columns[index].name, column.name))
        index++;
    if (index == LAYOUT_MOST_COLUMNS)
        return error_new("a report has at most %d columns; name fewer keys", LAYOUT_MOST_COLUMNS);
    if (index == layout->column_count) {
        if (column.key) {
            column.cell = layout->key_count++;
            column.level = planner->report->options.hierarchy ? planner->level : 0;
            layout->level_count = column.level + 1;
        }
        layout->columns[layout->column_count++] = column;
        layout->fields |= column.key ? column.key->fields : column.metric->fields;
        layout->needs_source |= column.key && column.key->needs_source;
        layout->needs_extras |= column.metric && column.metric->needs_extras;
    }
    if (planner->is_sorting)
        sort_by(planner, index);
    return NULL;
}

static struct error *add_metric(struct planner *planner, const struct report_metric *metric)
{
    const struct report *report = planner->report;
    if (text_equal(metric->name, "overhead_children") && !report->has_children)
        return NULL;
    bool is_self = text_equal(metric->name, "overhead") && report->has_children &&
                   !report->options.hierarchy && !report_has_own_fields(report);
    return add_column(planner, (struct report_column){.metric = metric,
                                                      .name = metric->name,
                                                      .header = is_self ? "Self" : metric->header});
}

static struct error *add_trace_fields(struct planner *planner, const char *word, const char *option)
{
    AUTO_VECTOR column_list columns = {0};
    if (!report_find_trace_fields(planner->report, planner->event, word, &columns))
        return refuse_word(word, option);
    VECTOR_FOR_EACH (column, &columns)
        TRY(add_column(planner, *column));
    return NULL;
}

static struct error *add_word(struct planner *planner, const char *word)
{
    const char *option = planner->is_sorting ? "--sort" : "--fields";
    const struct report_metric *metric = report_metric_find(word);
    if (metric)
        return add_metric(planner, metric);
    const struct report_key *table, *key = find_key(word, false, &table);
    if (!key)
        key = find_key(word, true, &table);
    if (!key || table == trace_keys)
        TRY(report_open_tracepoints(planner->report));
    if (!key)
        return add_trace_fields(planner, word, option);
    if (table == branch_keys && planner->report->mode != REPORT_BRANCHES)
        return error_new("%s: '%s' describes a branch; add -b", option, word);
    return add_column(planner,
                      (struct report_column){.key = key, .name = key->name, .header = key->header});
}

/* In a hierarchy each key starts a level, unless braces hold several together. */
static struct error *add_words(struct planner *planner, const char *list)
{
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, list, ", ");
    bool in_braces = false;
    VECTOR_FOR_EACH (word, &words) {
        if (!in_braces)
            planner->level = planner->layout->level_count;
        char *name = *word + strspn(*word, "{"), *end = strchr(name, '}');
        in_braces = (in_braces || name != *word) && !end;
        if (end)
            *end = '\0';
        if (*name)
            TRY(add_word(planner, name));
    }
    return NULL;
}

static struct error *add_default_metrics(struct planner *planner)
{
    const struct report_options *options = &planner->report->options;
    TRY(add_words(planner, "overhead_children,overhead"));
    if (options->shows_cpu_modes)
        TRY(add_words(planner, "overhead_sys,overhead_us"));
    if (options->shows_samples)
        TRY(add_words(planner, "sample"));
    return options->shows_period ? add_words(planner, "period") : NULL;
}

static const char *sort_in_effect(struct report *report)
{
    const char *sort = report->options.sort;
    if (!sort)
        return report_has_own_fields(report) ? "" : default_sort(report);
    if (sort[0] == '+')
        return arena_format(&report->arena, "%s,%s", default_sort(report), sort + 1);
    /* perf's way to spell it out in full also gives two columns that are empty here. */
    if (strstr(sort, "symbol") && report->mode != REPORT_BRANCHES && !report->options.hierarchy)
        return arena_format(&report->arena, "%s,ipc_null", sort);
    return sort;
}

/* A column that a filter leaves a single value is dropped, unless no key would be left. */
static void hide_constant_columns(struct report_layout *layout, const struct report *report)
{
    const struct filter_options *filter = &report->session->options.filter;
    unsigned constant_count = 0;
    LAYOUT_FOR_EACH (column, layout) {
        const char *list = text_equal(column->name, "comm")     ? filter->comms
                           : text_equal(column->name, "dso")    ? filter->dsos
                           : text_equal(column->name, "symbol") ? filter->symbols
                                                                : NULL;
        if (list && !strchr(list, ',') && !text_starts_with(list, "file://")) {
            column->only_value = list;
            constant_count++;
        }
    }
    LAYOUT_FOR_EACH (column, layout)
        column->is_hidden =
            column->only_value && constant_count < layout->key_count && !report->options.hierarchy;
}

struct error *report_layout_make(struct report_layout *layout, struct report *report,
                                 const struct event *event)
{
    const struct report_options *options = &report->options;
    *layout = (struct report_layout){.sort = sort_in_effect(report)};
    struct planner planner = {layout, report, event};
    bool has_own_fields = report_has_own_fields(report);
    if (!has_own_fields)
        TRY(add_default_metrics(&planner));
    if (options->fields)
        TRY(add_words(&planner, options->fields + !has_own_fields));

    planner.is_sorting = true;
    if (!has_own_fields && !strstr(layout->sort, "overhead_children"))
        TRY(add_words(&planner, "overhead_children"));
    if (!has_own_fields && !strstr(layout->sort, "overhead"))
        TRY(add_words(&planner, "overhead"));
    TRY(add_words(&planner, layout->sort));
    if (options->parent)
        TRY(add_words(&planner, "parent"));
    if (!layout->column_count)
        return error_new("--fields names no column; give one such as overhead or sym");
    for (unsigned i = 0; i < layout->column_count; i++)
        sort_by(&planner, i);

    layout->level_count = MAX(layout->level_count, 1U);
    layout->starts_with_symbol =
        !options->fields && options->sort && text_starts_with(options->sort, "sym");
    hide_constant_columns(layout, report);
    return NULL;
}

const struct report_column *report_layout_find(const struct report_layout *layout, const char *name)
{
    LAYOUT_FOR_EACH (column, layout) {
        if (column->key && text_equal(column->name, name))
            return column;
    }
    return NULL;
}
