#include "profile/code_counts.h"

#include "base/number.h"

int place_compare(struct place a, struct place b)
{
    if (a.object == b.object)
        return COMPARE(a.offset, b.offset);
    if (!a.object || !b.object)
        return a.object ? 1 : -1;
    return COMPARE(object_index(a.object), object_index(b.object));
}

uint64_t place_address(struct place place)
{
    uint64_t address;
    bool is_known = place.object && object_offset_to_address(place.object, place.offset, &address);
    return is_known ? address : place.offset;
}

void branch_tally_add(struct branch_tally *sum, const struct branch_tally *more)
{
    sum->count += more->count;
    sum->judged += more->judged;
    sum->mispredicted += more->mispredicted;
    sum->timed += more->timed;
    sum->cycles += more->cycles;
}

uint64_t code_counts_executions(const struct code_counts *counts, struct place place)
{
    const struct code_step *steps = counts->steps.items;
    size_t after =
        PARTITION_POINT(at, counts->steps.count, place_compare(steps[at].place, place) <= 0);
    return after ? steps[after - 1].count : 0;
}

void code_counts_free(struct code_counts *counts)
{
    vector_release(&counts->columns);
    vector_release(&counts->hits);
    vector_release(&counts->ranges);
    vector_release(&counts->edges);
    vector_release(&counts->steps);
    free(counts);
}

bool branch_kind_leaves_program(enum branch_kind kind)
{
    switch (kind) {
    case BRANCH_NONE:
    case BRANCH_JUMP:
    case BRANCH_CONDITIONAL_JUMP:
    case BRANCH_INDIRECT_JUMP:
    case BRANCH_CALL:
    case BRANCH_INDIRECT_CALL:
    case BRANCH_RETURN:
        return false;
    default:
        return true;
    }
}
