#include "cli/report_options.h"

#include <limits.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/color_option.h"

enum { WIDEST_COLUMN = 4096 };

/* The place of `word` in a list that ends with NULL, or -1. As in perf, it may be shortened. */
static int find_word(const char *word, const char *const *words)
{
    for (int i = 0; *word && words[i]; i++) {
        if (text_starts_with(words[i], word))
            return i;
    }
    return -1;
}

#define FIND_WORD(word, ...) find_word(word, OPTION_WORDS(__VA_ARGS__))

/* The lists are in the order of their enums. */
static bool apply_call_graph_word(struct call_graph_options *options, const char *word)
{
    int style = FIND_WORD(word, "graph", "fractal", "flat", "folded", "none");
    int order = FIND_WORD(word, "caller", "callee");
    int key = FIND_WORD(word, "function", "address", "srcline");
    int value = FIND_WORD(word, "percent", "period", "count");
    if (style >= 0)
        options->style = style;
    else if (order >= 0)
        options->order = CALL_ORDER_CALLER + order;
    else if (key >= 0)
        options->key = key;
    else if (value >= 0)
        options->value = value;
    else if (FIND_WORD(word, "branch") >= 0)
        options->with_branches = true;
    else
        return false;
    return true;
}

static bool parse_percent(const char *text, double *percent)
{
    return number_parse_real(text, percent) && *percent >= 0 && *percent <= 100;
}

static struct error *set_call_graph(void *target, const char *argument)
{
    struct call_graph_options *options = target;
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, argument, ",");
    if (options->style == CALL_GRAPH_HIDDEN)
        options->style = CALL_GRAPH_ABSOLUTE;
    bool has_threshold = false;
    VECTOR_FOR_EACH (word, &words) {
        uint64_t limit;
        if (apply_call_graph_word(options, *word))
            continue;
        if (!has_threshold && parse_percent(*word, &options->threshold))
            has_threshold = true;
        else if (has_threshold && number_parse(*word, &limit) && limit <= UINT_MAX)
            options->print_limit = (unsigned)limit;
        else
            return error_new("'%s' is none of: graph, fractal, flat, folded, none; a threshold in "
                             "percent, then a print limit; caller, callee; function, address, "
                             "srcline; branch; percent, period, count",
                             *word);
    }
    return NULL;
}

static struct error *set_percent_limit(void *target, const char *argument)
{
    struct report_options *options = target;
    if (!parse_percent(argument, &options->percent_limit))
        return error_new("'%s' is not a number from 0 to 100", argument);
    options->call_graph.threshold = options->percent_limit;
    return NULL;
}

struct error *report_set_percentage(void *target, const char *argument)
{
    int choice = FIND_WORD(argument, "absolute", "relative");
    *(bool *)target = choice == 1;
    return choice < 0 ? error_new("'%s' is neither absolute nor relative", argument) : NULL;
}

static struct error *set_time_quantum(void *target, const char *argument)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t digits = strspn(argument, "0123456789");
    const char *unit = argument + digits + strspn(argument + digits, " ");
    AUTO_FREE char *number = text_copy_part(argument, digits);
    uint64_t count, scale = 1;
    for (size_t i = 0; i < ARRAY_COUNT(units); i++, scale *= 1000) {
        if ((!*unit || text_equal(unit, units[i])) && number_parse(number, &count) && count &&
            !__builtin_mul_overflow(count, scale, (uint64_t *)target))
            return NULL;
    }
    return error_new("'%s' is not a time such as 10ms; the units are s, ms, us and ns", argument);
}

#define OPTIONS_OF struct report_options
const struct option_spec report_view_options[] = {
    OPT_TEXT('s', "sort", sort, "KEYS", "what tells rows apart (comm,dso,symbol)"),
    OPT_TEXT('F', "fields", fields, "KEYS", "the columns; with a leading +, more columns"),
    OPT_CALLBACK('g', "call-graph", call_graph, "SPEC", set_call_graph,
                 "style, threshold, limit, order, key and value (graph,0.5)", .default_value = ""),
    OPT_CONSTANT('G', "inverted", call_graph.order, CALL_ORDER_CALLER,
                 "call graphs go from callers to callees"),
    OPT_FLAG(0, "no-children", no_children, "count a sample only where it was taken"),
    OPT_FLAG(0, "no-inline", no_inline, "leave inlined functions out of stacks"),
    OPT_FLAG('n', "show-nr-samples", shows_samples, "add the number of samples"),
    OPT_FLAG(0, "show-total-period", shows_period, "add the sum of periods"),
    OPT_FLAG(0, "show-cpu-utilization", shows_cpu_modes, "add the kernel and user shares"),
    OPT_FLAG('H', "hierarchy", hierarchy, "nest the rows, a level for each key"),
    OPT_ACTION(0, "percent-limit", "PERCENT", set_percent_limit, "hide rows and calls below this"),
    OPT_CALLBACK(0, "percentage", relative_percentages, "absolute|relative", report_set_percentage,
                 "shares of all samples, or of those that filters leave"),
    OPT_CONSTANT(0, "group", group, PREFER_YES, "show events side by side"),
    OPT_CONSTANT(0, "no-group", group, PREFER_NO, "a table for each event of a group"),
    OPT_UNSIGNED(0, "group-sort-idx", group_sort_index, "N", "sort by this event of a group (0)"),
    OPT_FLAG(0, "no-hybrid-merge", keeps_core_types_apart, "keep each core type's events apart"),
    OPT_FLAG(0, "no-skip-empty", shows_empty_events, "also show events without samples"),
    OPT_CONSTANT('b', "branch-stack", branch_stack, PREFER_YES, "count taken branches"),
    OPT_CONSTANT(0, "no-branch-stack", branch_stack, PREFER_NO,
                 "count samples, even if they have branches"),
    OPT_FLAG(0, "branch-history", branch_history, "show the branches that led to each sample"),
    OPT_FLAG(0, "total-cycles", total_cycles, "list basic blocks by their cycles"),
    OPT_FLAG(0, "mem-mode", memory_mode, "show memory accesses, weighted by latency"),
    OPT_FLAG('U', "hide-unresolved", hides_unresolved, "leave out what has no symbol"),
    OPT_TEXT(0, "symbol-filter", symbol_filter, "TEXT", "only symbols that contain this"),
    OPT_TEXT('p', "parent", parent, "REGEX", "split rows by the caller that matches"),
    OPT_FLAG('x', "exclude-other", excludes_other, "only samples with such a caller"),
    OPT_TEXT(0, "ignore-callees", ignore_callees, "REGEX", "count callees in these functions"),
    OPT_FLAG(0, "full-source-path", full_source_path, "show source files with their directory"),
    OPT_CALLBACK(0, "time-quantum", time_quantum, "TIME", set_time_quantum,
                 "the step of --sort time (100ms)"),
    OPT_FLAG(0, "ns", nanoseconds, "show times in nanoseconds"),
    OPT_FLAG(0, "raw-trace", raw_trace, "show a tracepoint's fields without its format"),
    {0},
};
#undef OPTIONS_OF

struct error *report_set_separator(void *target, const char *argument)
{
    *(const char **)target = argument;
    return !*argument || text_equal(argument, ".")
               ? error_new("it may be neither empty nor '.', which replaces it in names")
               : NULL;
}

static struct error *set_widths(void *target, const char *argument)
{
    struct report_style *style = target;
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, argument, ",");
    style->widths.count = 0;
    VECTOR_FOR_EACH (word, &words) {
        uint64_t width;
        if (!number_parse(*word, &width) || width > WIDEST_COLUMN)
            return error_new("'%s' is not a width from 0 to %d", *word, WIDEST_COLUMN);
        vector_push(&style->widths, (unsigned)width);
    }
    return NULL;
}

#define OPTIONS_OF struct report_style
const struct option_spec report_style_options[] = {
    OPT_CALLBACK('t', "field-separator", separator, "TEXT", report_set_separator,
                 "put this between columns"),
    OPT_ACTION('w', "column-widths", "LIST", set_widths, "fixed widths; 0 is as needed"),
    OPT_CALLBACK(0, "stdio-color", has_color, "WHEN", color_option_set,
                 "colour large shares: always, auto or never", .default_value = "always"),
    {0},
};
