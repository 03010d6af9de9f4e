#include "hwtrace/etm4/speculation.h"

#include "base/number.h"

enum {
    IDR0_TRANSACTION_START_IS_NOT_P0 = 1 << 30,
    MOST_WAITING = 4096, /* far more than any processor has in flight */
};

/* P0 elements are those that commits and cancels count. */
static bool is_p0(const struct trace_unit *unit, const struct etm4_packet *element)
{
    switch (element->kind) {
    case ETM4_ATOMS:
    case ETM4_EXCEPTION:
    case ETM4_Q:
    case ETM4_SOURCE_ADDRESS:
    case ETM4_FUNCTION_RETURN:
        return true;
    case ETM4_EXCEPTION_RETURN:
        return unit->is_m_profile;
    case ETM4_TRANSACTION_START:
        return !(unit->idr0 & IDR0_TRANSACTION_START_IS_NOT_P0);
    default:
        return false;
    }
}

static void commit(struct etm4_speculation *speculation, uint32_t count)
{
    count = MIN(count, speculation->depth);
    uint32_t unseen = MIN(count, speculation->unseen);
    speculation->depth -= count;
    speculation->unseen -= unseen;
    speculation->committed += count - unseen;
}

static void append(struct etm4_speculation *speculation, struct etm4_packet element)
{
    vector_push(&speculation->elements, element);
    speculation->depth += is_p0(speculation->unit, &element);
    if (speculation->depth > speculation->unit->idr8)
        commit(speculation, speculation->depth - speculation->unit->idr8);
}

static void remove_at(struct etm4_speculation *speculation, size_t index)
{
    struct etm4_packet *elements = speculation->elements.items;
    memmove(&elements[index], &elements[index + 1],
            (--speculation->elements.count - index) * sizeof *elements);
}

static bool cancel(struct etm4_speculation *speculation, uint32_t count)
{
    if (count > speculation->depth)
        return false;
    speculation->depth -= count;
    for (size_t index = speculation->elements.count; count && index-- > speculation->first;) {
        const struct etm4_packet *element = &speculation->elements.items[index];
        count -= is_p0(speculation->unit, element);
        /* These say what happened to the trace, not what the processor guessed. */
        if (element->kind != ETM4_TIMESTAMP && element->kind != ETM4_TRACE_INFO)
            remove_at(speculation, index);
    }
    speculation->unseen -= count;
    return true;
}

/* Reverses the newest atom, and drops the address that it was thought to lead to. */
static bool mispredict(struct etm4_speculation *speculation)
{
    for (size_t index = speculation->elements.count; index-- > speculation->first;) {
        struct etm4_packet *element = &speculation->elements.items[index];
        if (element->kind == ETM4_ATOMS) {
            element->atoms ^= 1;
            return true;
        }
        if (element->kind == ETM4_ADDRESS) {
            element->kind = ETM4_CONTEXT;
            element->has_address = false;
        }
    }
    return speculation->unseen;
}

static void drop_taken(struct etm4_speculation *speculation)
{
    size_t waiting = speculation->elements.count - speculation->first;
    if (speculation->first <= waiting)
        return;
    struct etm4_packet *elements = speculation->elements.items;
    memcpy(elements, elements + speculation->first, waiting * sizeof *elements);
    speculation->elements.count = waiting;
    speculation->first = 0;
}

bool etm4_speculation_add(struct etm4_speculation *speculation, const struct etm4_packet *packet)
{
    drop_taken(speculation);
    for (uint32_t atoms = packet->atoms; atoms > 1; atoms >>= 1)
        append(speculation, (struct etm4_packet){ETM4_ATOMS, .atoms = 2 | (atoms & 1)});
    switch (packet->kind) {
    case ETM4_ATOMS:
        break;
    case ETM4_COMMIT:
    case ETM4_CYCLE_COUNT:
        commit(speculation, packet->commits);
        break;
    case ETM4_TRACE_INFO: /* it restates the depth, which makes up for a commit lost to damage */
        commit(speculation, speculation->depth - MIN(speculation->depth, packet->count));
        append(speculation, *packet);
        break;
    case ETM4_CANCEL:
        return cancel(speculation, packet->count) &&
               (!packet->mispredicts || mispredict(speculation));
    default:
        append(speculation, *packet);
    }
    return speculation->elements.count - speculation->first <= MOST_WAITING;
}

const struct etm4_packet *etm4_speculation_take(struct etm4_speculation *speculation)
{
    if (speculation->first == speculation->elements.count || speculation->unseen)
        return NULL;
    const struct etm4_packet *element = &speculation->elements.items[speculation->first];
    if (is_p0(speculation->unit, element)) {
        if (!speculation->committed)
            return NULL;
        speculation->committed--;
    }
    speculation->first++;
    return element;
}

void etm4_speculation_reset(struct etm4_speculation *speculation, uint32_t unseen)
{
    speculation->elements.count = speculation->first = speculation->committed = 0;
    speculation->depth = speculation->unseen = MIN(unseen, speculation->unit->idr8);
}
