#include "view/report/metric.h"

#include "base/number.h"
#include "base/percent.h"
#include "view/color.h"

static struct quotient self_period(const struct report_sums *sums, unsigned index)
{
    return (struct quotient){sums->self.period, 1};
}

static struct quotient self_count(const struct report_sums *sums, unsigned index)
{
    return (struct quotient){sums->self.count, 1};
}

static struct quotient children_period(const struct report_sums *sums, unsigned index)
{
    return (struct quotient){sums->children.period, 1};
}

static struct quotient mode_period(const struct report_sums *sums, unsigned mode)
{
    return (struct quotient){sums->extras->mode_periods[mode], 1};
}

static struct quotient average_weight(const struct report_sums *sums, unsigned index)
{
    return (struct quotient){sums->extras->weights[index], MAX(sums->self.count, 1U)};
}

static struct quotient predicted_rate(const struct report_sums *sums, unsigned index)
{
    const struct branch_totals *branches = &sums->extras->branches;
    return (struct quotient){branches->predicted, MAX(branches->arrivals, 1U)};
}

static struct quotient aborts(const struct report_sums *sums, unsigned index)
{
    return (struct quotient){sums->extras->branches.aborted, 1};
}

static struct quotient average_cycles(const struct report_sums *sums, unsigned index)
{
    const struct branch_totals *branches = &sums->extras->branches;
    return (struct quotient){branches->cycles, MAX(branches->departures, 1U)};
}

#define MODE_SHARE(name, header, mode) \
    { \
        name, NULL, header, METRIC_SHARE, 8, mode_period, mode, .needs_extras = true \
    }
#define WEIGHT(name, header, index) \
    { \
        name, NULL, header, METRIC_AVERAGE, 8, average_weight, index, PROFILE_WEIGHTS, true \
    }
#define HISTORY(name, header, form, read) \
    { \
        "callchain_branch_" name, NULL, header, form, 0, read, .needs_extras = true, \
                                                               .is_left_aligned = true \
    }

static const struct report_metric metrics[] = {
    {"overhead", NULL, "Overhead", METRIC_SHARE, 8, self_period},
    MODE_SHARE("overhead_sys", "sys", CPU_MODE_KERNEL),
    MODE_SHARE("overhead_us", "usr", CPU_MODE_USER),
    MODE_SHARE("overhead_guest_sys", "guest sys", CPU_MODE_GUEST_KERNEL),
    MODE_SHARE("overhead_guest_us", "guest usr", CPU_MODE_GUEST_USER),
    {"overhead_children", NULL, "Children", METRIC_SHARE, 8, children_period},
    {"sample", "samples", "Samples", METRIC_COUNT, 12, self_count},
    {"period", NULL, "Period", METRIC_COUNT, 12, self_period},
    WEIGHT("weight1", "Weight1", 0),
    WEIGHT("weight2", "Weight2", 1),
    WEIGHT("weight3", "Weight3", 2),
    HISTORY("predicted", "Predicted", METRIC_RATE, predicted_rate),
    HISTORY("abort", "Abort", METRIC_COUNT, aborts),
    HISTORY("cycles", "Cycles", METRIC_COUNT, average_cycles),
};

const struct report_metric *report_metric_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_COUNT(metrics); i++) {
        if (strcasecmp(metrics[i].name, name) == 0 ||
            (metrics[i].alias && strcasecmp(metrics[i].alias, name) == 0))
            return &metrics[i];
    }
    return NULL;
}

void report_metric_list_names(struct buffer *out)
{
    for (size_t i = 0; i < ARRAY_COUNT(metrics); i++)
        buffer_format(out, " %s", metrics[i].name);
}

double report_metric_value(const struct report_metric *metric, const struct report_sums *sums,
                           uint64_t total_period)
{
    struct quotient quotient = metric->read(sums, metric->index);
    if (metric->form == METRIC_SHARE)
        return percent_of(quotient.value, total_period);
    if (metric->form == METRIC_RATE)
        return percent_of(quotient.value, quotient.divisor);
    return (double)quotient.value / (double)quotient.divisor;
}

uint64_t report_metric_rank(const struct report_metric *metric, const struct report_sums *sums)
{
    if (metric->form == METRIC_SHARE || metric->form == METRIC_COUNT) {
        struct quotient quotient = metric->read(sums, metric->index);
        return quotient.divisor == 1 ? quotient.value : quotient.value / quotient.divisor;
    }
    /* Positive floating-point numbers are in the order of their bits. */
    double value = report_metric_value(metric, sums, 0);
    return load_u64(&value, false);
}

size_t report_metric_format(struct buffer *out, const struct report_metric *metric,
                            const struct report_sums *sums, uint64_t total_period, int width,
                            bool has_color)
{
    if (metric->form == METRIC_COUNT) {
        struct quotient count = metric->read(sums, metric->index);
        buffer_unsigned(out, count.value / count.divisor, width);
        return 0;
    }
    double value = report_metric_value(metric, sums, total_period);
    if (metric->form == METRIC_SHARE)
        return color_format_percent(out, value, width, has_color);
    buffer_format(out, "%*.1f%s", width, value, metric->form == METRIC_RATE ? "%" : "");
    return 0;
}
