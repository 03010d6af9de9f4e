/* Keys about a taken branch. */
#include "view/report/report.h"

static struct branch_info info_of(const struct key_input *input)
{
    return profile_branch_info(input->entry->key.branch);
}

static void describe_mispredict(const struct key_input *input, struct buffer *text,
                                struct cell *cell)
{
    struct branch_info info = info_of(input);
    buffer_text(text, info.predicted ? "N" : info.mispredicted ? "Y" : "N/A");
}

static void describe_abort(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    buffer_char(text, info_of(input).aborted ? 'A' : '.');
}

static void describe_transaction(const struct key_input *input, struct buffer *text,
                                 struct cell *cell)
{
    buffer_char(text, info_of(input).in_transaction ? 'T' : '.');
}

static void describe_cycles(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    cell->rank = info_of(input).cycles;
    if (cell->rank)
        buffer_unsigned(text, cell->rank, 0);
    else
        buffer_char(text, '-');
}

const struct report_key branch_keys[] = {
    {"dso_from", "Source Shared Object", KEY_OF_ENTRY, key_describe_binary},
    {"dso_to", "Target Shared Object", KEY_OF_TARGET, key_describe_binary},
    {"symbol_from", "Source Symbol", KEY_OF_ENTRY, key_describe_symbol, .is_ragged = true},
    {"symbol_to", "Target Symbol", KEY_OF_TARGET, key_describe_symbol, .is_ragged = true},
    {"mispredict", "Branch Mispredicted", KEY_OF_ENTRY, describe_mispredict, PROFILE_BRANCH_FLAGS},
    {"abort", "Transaction abort", KEY_OF_ENTRY, describe_abort, PROFILE_BRANCH_FLAGS},
    {"in_tx", "Branch in transaction", KEY_OF_ENTRY, describe_transaction, PROFILE_BRANCH_FLAGS},
    {"cycles", "Basic Block Cycles", KEY_OF_ENTRY, describe_cycles, PROFILE_BRANCH_CYCLES},
    {"srcline_from", "From Source:Line", KEY_OF_ENTRY, key_describe_line, .needs_source = true},
    {"srcline_to", "To Source:Line", KEY_OF_TARGET, key_describe_line, .needs_source = true},
    {"addr_from", "Source Address", KEY_OF_ENTRY, key_describe_offset, .is_ragged = true},
    {"addr_to", "Target Address", KEY_OF_TARGET, key_describe_offset, .is_ragged = true},
    {0},
};
