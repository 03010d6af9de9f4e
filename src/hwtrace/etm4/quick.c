/* The decoder's inner loop. Whatever it does, etm4_parse and etm4_follow would do too. */
#include "hwtrace/etm4/follower.h"

enum { LONGEST_PACKET = 9, MOST_ATOMS = 24 };

/* The state of the loop, kept in registers. */
struct sprint {
    const uint8_t *at;
    step_id *out;
    block_id next;
    uint64_t instructions;
    uint64_t history[ETM4_HISTORY_SIZE];
};

/* False, with nothing changed, if an atom has no link to follow. */
static inline bool follow_atoms(struct sprint *sprint, const block_link *links, unsigned header)
{
    uint32_t atoms = etm4_atom_patterns[header - ETM4_HEADER_FIRST_ATOMS];
    step_id *out = sprint->out;
    uint64_t instructions = sprint->instructions;
    block_id next = sprint->next;
    /* NO_BLOCK leads to itself, so one check at the end is enough. */
    do {
        step_id step = next | (atoms & 1);
        uint64_t link = atomic_load_explicit(&links[step], memory_order_acquire);
        *out++ = step;
        instructions += link >> 32;
        next = (block_id)link;
    } while ((atoms >>= 1) > 1);
    if (UNLIKELY(next == NO_BLOCK))
        return false;
    sprint->at++;
    sprint->out = out;
    sprint->next = next;
    sprint->instructions = instructions;
    return true;
}

/* False, with nothing changed, if this is no address packet, or not one that was expected. */
static inline bool follow_address(struct sprint *sprint, const struct code_view *view,
                                  unsigned header)
{
    const uint8_t *payload = sprint->at + 1;
    uint64_t address = sprint->history[0];
    size_t size;
    if (header - ETM4_HEADER_SHORT_ADDRESS < 2) {
        address =
            etm4_short_address(address, payload[0], payload[1], header - ETM4_HEADER_SHORT_ADDRESS);
        size = 1 + (payload[0] >> 7);
    } else if (header - ETM4_HEADER_EXACT_ADDRESS < ETM4_HISTORY_SIZE) {
        address = header & 2 ? sprint->history[2] : header & 1 ? sprint->history[1] : address;
        size = 0;
    } else if (header - ETM4_HEADER_32_BIT_ADDRESS < 2) {
        address =
            etm4_long_address(address, ETM4_KEPT_BY_32_BITS, load_u32(payload, HOST_IS_BIG_ENDIAN),
                              header - ETM4_HEADER_32_BIT_ADDRESS);
        size = 4;
    } else if (header - ETM4_HEADER_64_BIT_ADDRESS < 2) {
        address = etm4_long_address(address, 0, load_u64(payload, HOST_IS_BIG_ENDIAN),
                                    header - ETM4_HEADER_64_BIT_ADDRESS);
        size = 8;
    } else {
        return false;
    }
    const struct block_address_map_entry *entry = block_address_map_find(&view->blocks, address);
    if (UNLIKELY(!entry || entry->value == NO_BLOCK ||
                 (sprint->next != BLOCK_TOLD_BY_TRACE && sprint->next != entry->value)))
        return false;
    sprint->at = payload + size;
    sprint->next = entry->value;
    sprint->history[2] = sprint->history[1];
    sprint->history[1] = sprint->history[0];
    sprint->history[0] = address;
    return true;
}

/* Whether nothing is pending that the loop would overlook. */
static bool is_in_plain_run(const struct etm4_follower *follower)
{
    const struct path_builder *builder = follower->builder;
    return follower->has_context && !follower->uses_return_stack &&
           follower->open_q.kind != ETM4_Q && builder->run_start < builder->path->steps.count;
}

void etm4_follow_quickly(struct etm4_follower *follower, struct etm4_parser *parser,
                         struct cursor *cursor)
{
    if (!is_in_plain_run(follower) || cursor_remaining(cursor) <= LONGEST_PACKET)
        return;
    struct path_builder *builder = follower->builder;
    struct path *path = builder->path;
    struct sprint sprint = {
        .at = cursor->at,
        .out = path->steps.items + path->steps.count,
        .next = builder->has_address ? code_view_find(builder->view, builder->address)
                                     : BLOCK_TOLD_BY_TRACE,
        .history = {parser->history[0], parser->history[1], parser->history[2]},
    };
    if (sprint.next == NO_BLOCK)
        return;
    const struct code_view view = *builder->view;
    const block_link *links = view.table->links;
    const uint8_t *end = cursor->end - LONGEST_PACKET;
    const step_id *full = path->steps.items + builder->run_start + RUN_MOST_STEPS - MOST_ATOMS;
    while (sprint.at < end && sprint.out < full) {
        unsigned header = *sprint.at;
        if (header >= ETM4_HEADER_FIRST_ATOMS ? !follow_atoms(&sprint, links, header)
                                              : !follow_address(&sprint, &view, header))
            break;
    }
    cursor->at = sprint.at;
    for (size_t index = 0; index < ETM4_HISTORY_SIZE; index++)
        parser->history[index] = sprint.history[index];
    path->steps.count = (size_t)(sprint.out - path->steps.items);
    builder->run_instructions += (uint32_t)sprint.instructions;
    builder->has_address = sprint.next != BLOCK_TOLD_BY_TRACE;
    builder->address = block_of(view.table, sprint.next)->address;
    if (sprint.out >= full)
        path_close_run(builder);
}
