#include "output/pgo.h"

#include <inttypes.h>

static void write_pair(struct buffer *out, uint64_t first, const char *separator, uint64_t second,
                       uint64_t count)
{
    buffer_format(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", first, separator, second, count);
}

static bool stays_inside(const struct pgo_branch *branch)
{
    return branch->from != PGO_OUTSIDE && branch->to != PGO_OUTSIDE;
}

/* Three counted lists, in file offsets. */
void pgo_write_autofdo(const struct pgo_profile *profile, struct buffer *out)
{
    buffer_format(out, "%zu\n", profile->ranges.count);
    VECTOR_FOR_EACH (range, &profile->ranges)
        write_pair(out, pgo_file_offset(profile, range->first), "-",
                   pgo_file_offset(profile, range->last), range->count);

    buffer_format(out, "%zu\n", profile->samples.count);
    VECTOR_FOR_EACH (sample, &profile->samples)
        buffer_format(out, "%" PRIx64 ":%" PRIu64 "\n", pgo_file_offset(profile, sample->address),
                      sample->count);

    size_t inside = 0;
    VECTOR_FOR_EACH (branch, &profile->branches)
        inside += stays_inside(branch);
    buffer_format(out, "%zu\n", inside);
    VECTOR_FOR_EACH (branch, &profile->branches) {
        if (stays_inside(branch))
            write_pair(out, pgo_file_offset(profile, branch->from), "->",
                       pgo_file_offset(profile, branch->to), branch->count);
    }
}

/* Two counted lists, measured from the page of the first executable segment. */
void pgo_write_profgen(const struct pgo_profile *profile, struct buffer *out)
{
    enum { PAGE_SIZE_ASSUMED = 4096, EXTERNAL_ADDRESS = 1 };
    uint64_t base = profile->segments.items[0].address & ~(uint64_t)(PAGE_SIZE_ASSUMED - 1);
    buffer_format(out, "%zu\n", profile->ranges.count);
    VECTOR_FOR_EACH (range, &profile->ranges)
        write_pair(out, range->first - base, "-", range->last - base, range->count);

    size_t arriving = 0;
    VECTOR_FOR_EACH (branch, &profile->branches)
        arriving += branch->to != PGO_OUTSIDE;
    buffer_format(out, "%zu\n", arriving);
    VECTOR_FOR_EACH (branch, &profile->branches) {
        uint64_t from = branch->from == PGO_OUTSIDE ? EXTERNAL_ADDRESS : branch->from;
        if (branch->to != PGO_OUTSIDE)
            write_pair(out, from - base, "->", branch->to - base, branch->count);
    }
}

static void write_fall_through(struct buffer *out, char type, const struct pgo_range *range,
                               uint64_t count)
{
    if (count)
        buffer_format(out, "%c %" PRIx64 " %" PRIx64 " %" PRIu64 "\n", type, range->first,
                      range->next, count);
}

/*
 * BOLT counts the edges between the blocks that a range crosses, so a range reaches into the block
 * that it ran on to. An `f` range came from outside, and also counts the call that returned to it.
 */
void pgo_write_bolt(const struct pgo_profile *profile, struct buffer *out)
{
    VECTOR_FOR_EACH (branch, &profile->branches)
        buffer_format(out, "B %" PRIx64 " %" PRIx64 " %" PRIu64 " %" PRIu64 "\n",
                      branch->from == PGO_OUTSIDE ? 0 : branch->from,
                      branch->to == PGO_OUTSIDE ? 0 : branch->to, branch->count,
                      branch->mispredicted);
    VECTOR_FOR_EACH (range, &profile->ranges) {
        write_fall_through(out, 'F', range, range->count - range->after_return);
        write_fall_through(out, 'f', range, range->after_return);
    }
}
