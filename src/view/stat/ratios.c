/* Pairs each ratio's numerator with a denominator that was counted in the same circumstances. */
#include "base/text.h"
#include "sample/generic_event.h"
#include "view/stat/table.h"

static bool is_operand(const struct stat_line *line, const char *operand)
{
    if (text_equal(operand, RATIO_CLOCK))
        return is_operand(line, "cpu-clock") || is_operand(line, "task-clock");
    return !line->is_hidden && generic_event_is(&line->counter.attr, operand);
}

/* A clock runs whatever it excludes, and is the same for every core type. */
static bool is_comparable(const struct stat_counter *a, const struct stat_counter *b)
{
    if (!text_equal(a->cgroup ?: "", b->cgroup ?: ""))
        return false;
    const struct event_attr *x = &a->attr, *y = &b->attr;
    return y->type == PERF_TYPE_SOFTWARE ||
           (x->config >> GENERIC_EVENT_PMU_SHIFT == y->config >> GENERIC_EVENT_PMU_SHIFT &&
            x->exclude_user == y->exclude_user && x->exclude_kernel == y->exclude_kernel &&
            x->exclude_host == y->exclude_host && x->exclude_guest == y->exclude_guest);
}

static size_t find_partner(const struct stat_table *table, const struct stat_line *of,
                           const char *operand)
{
    VECTOR_FOR_EACH (line, &table->lines) {
        if (operand && is_operand(line, operand) && is_comparable(&of->counter, &line->counter))
            return (size_t)(line - table->lines.items);
    }
    return NO_LINE;
}

static void attach(struct stat_table *table, const struct ratio *ratio, bool is_incidental)
{
    const char *host = ratio->is_shown_with_denominator ? ratio->denominator : ratio->numerator;
    VECTOR_FOR_EACH (line, &table->lines) {
        if (!is_operand(line, host) || line->ratio_count == MOST_RATIOS_OF_A_LINE)
            continue;
        size_t own = (size_t)(line - table->lines.items);
        struct line_ratio found = {ratio, own, find_partner(table, line, ratio->rival), own,
                                   is_incidental};
        if (ratio->is_shown_with_denominator)
            found.numerator = find_partner(table, line, ratio->numerator);
        else
            found.denominator = find_partner(table, line, ratio->denominator);
        if ((found.numerator != NO_LINE || found.rival != NO_LINE) &&
            (found.denominator != NO_LINE || text_equal(ratio->denominator, RATIO_ELAPSED)))
            line->ratios[line->ratio_count++] = found;
    }
}

void stat_table_attach_ratios(struct stat_table *table)
{
    VECTOR_FOR_EACH (ratio, table->options.ratios)
        attach(table, *ratio, false);
    VECTOR_FOR_EACH (ratio, table->options.incidental_ratios) {
        if (!ratio_list_contains(table->options.ratios, *ratio))
            attach(table, *ratio, true);
    }
}
