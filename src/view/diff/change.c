/* The ways to compare a row with the baseline's, and whether chance explains the difference. */
#include <math.h>

#include "base/percent.h"
#include "view/diff/diff.h"

/* Noise passes this once in 370 rows. The usual 1 in 20 would fill the top of any long table. */
#define NOISE_DEVIATIONS 3

/* The variance that one sample of a recording adds to its shares. */
static double share_spread(struct diff_total total)
{
    return total.is_exact || !total.weight.count ? 0 : 1 / (double)total.weight.count;
}

/* The two-proportion z-test. Shares are in percent. */
static bool is_share_noise(double before, double after, struct diff_total old,
                           struct diff_total new)
{
    double spread = share_spread(old) + share_spread(new);
    if (spread <= 0)
        return false;
    double pooled = (before * (double)old.weight.count + after * (double)new.weight.count) /
                    ((double)old.weight.count + (double)new.weight.count);
    return fabs(after - before) < NOISE_DEVIATIONS * sqrt(pooled * (100 - pooled) * spread);
}

/* A row's samples are a Poisson count, so its period is uncertain by one part in their root. */
static long double period_variance(long double period, uint64_t count, struct diff_total total)
{
    return total.is_exact || !count ? 0 : period * period / count;
}

struct diff_change diff_change_of(const struct diff *diff, const struct diff_table *table,
                                  const struct diff_row *row, size_t recording)
{
    struct profile_weight old = row->weights[0], new = row->weights[recording];
    struct diff_total old_total = table->totals[0], new_total = table->totals[recording];
    enum diff_method method = diff->options.method;
    if ((!old.count && !new.count) || !new_total.weight.count)
        return (struct diff_change){CHANGE_ABSENT};
    if (method != DIFF_RATIO && method != DIFF_WEIGHTED) {
        double before = percent_of(old.period, old_total.weight.period);
        double after = percent_of(new.period, new_total.weight.period);
        return (struct diff_change){CHANGE_KNOWN, after - before,
                                    is_share_noise(before, after, old_total, new_total)};
    }
    if (!old.period)
        return (struct diff_change){CHANGE_UNDEFINED};
    long double before = old.period, after = new.period;
    if (method == DIFF_WEIGHTED) {
        before *= diff->options.baseline_weight;
        after *= diff->options.weight;
    }
    long double variance = period_variance(before, old.count, old_total) +
                           period_variance(after, new.count, new_total);
    return (struct diff_change){CHANGE_KNOWN,
                                method == DIFF_RATIO ? after / before : after - before,
                                fabsl(after - before) < NOISE_DEVIATIONS * sqrtl(variance)};
}

struct diff_change diff_block_change(const struct diff_block *block, size_t recording)
{
    struct profile_weight old = block->weights[0], new = block->weights[recording];
    if (!old.count || !new.count)
        return (struct diff_change){CHANGE_ABSENT};
    return (struct diff_change){CHANGE_KNOWN, roundl((long double)new.period / new.count -
                                                     (long double)old.period / old.count)};
}
