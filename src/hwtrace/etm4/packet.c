#include "hwtrace/etm4/packet.h"

#include "base/number.h"

enum {
    EXCEPTION_RESET = 0,
    EXCEPTION_TRANSACTION_FAILURE = 0x18,
    IDR0_Q_ELEMENTS = 3 << 15,
    IDR0_CYCLE_COUNTS_DO_NOT_COMMIT = 1 << 29,
};

#define ATOMS(count, bits) (1U << (count) | (bits))
/* Format 6: n + 3 taken branches, and then one more atom. */
#define RUN(n, last) ATOMS((n) + 4, ((1U << ((n) + 3)) - 1) | (last) << ((n) + 3))
#define SEVEN_RUNS(n, last) \
    RUN(n, last), RUN((n) + 1, last), RUN((n) + 2, last), RUN((n) + 3, last), RUN((n) + 4, last), \
        RUN((n) + 5, last), RUN((n) + 6, last)

/* clang-format off */
const uint32_t etm4_atom_patterns[64] = {
    /* c0 */ SEVEN_RUNS(0, 1U), SEVEN_RUNS(7, 1U), SEVEN_RUNS(14, 1U),
    /* d5 */ ATOMS(5, 0x00), ATOMS(5, 0x0a), ATOMS(5, 0x15),
    /* d8 */ ATOMS(2, 0), ATOMS(2, 1), ATOMS(2, 2), ATOMS(2, 3),
    /* dc */ ATOMS(4, 0xe), ATOMS(4, 0x0), ATOMS(4, 0xa), ATOMS(4, 0x5),
    /* e0 */ SEVEN_RUNS(0, 0U), SEVEN_RUNS(7, 0U), SEVEN_RUNS(14, 0U),
    /* f5 */ ATOMS(5, 0x1e), ATOMS(1, 0), ATOMS(1, 1),
    /* f8 */ ATOMS(3, 0), ATOMS(3, 1), ATOMS(3, 2), ATOMS(3, 3),
    /* fc */ ATOMS(3, 4), ATOMS(3, 5), ATOMS(3, 6), ATOMS(3, 7),
};
/* clang-format on */

size_t etm4_find_alignment(struct span bytes, size_t from)
{
    enum { ZEROS = ETM4_ALIGNMENT_SIZE - 1, PROBE = 4, STRIDE = ZEROS - PROBE + 1 };
    for (size_t at = from; at + PROBE <= bytes.size; at += STRIDE) {
        if (LIKELY(load_u32(bytes.data + at, false)))
            continue;
        size_t start = at, end = at;
        while (start > from && !bytes.data[start - 1])
            start--;
        while (end < bytes.size && !bytes.data[end])
            end++;
        if (end < bytes.size && bytes.data[end] == 0x80 && end - start >= ZEROS)
            return end - ZEROS;
        at = end + 1 - STRIDE;
    }
    return bytes.size;
}

static uint64_t read_little_endian(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    for (size_t at = 0; at < MIN(size, sizeof value); at++)
        value |= (uint64_t)cursor_u8(cursor) << 8 * at;
    return value;
}

static uint32_t read_count(struct cursor *cursor)
{
    return (uint32_t)cursor_uleb128(cursor);
}

static void set_address(struct etm4_parser *parser, struct etm4_packet *packet, uint64_t address)
{
    parser->history[2] = parser->history[1];
    parser->history[1] = parser->history[0];
    parser->history[0] = packet->address = address;
    packet->has_address = true;
}

/* Every kind of address is read as the plain address packet with this header is. */
static bool read_address(struct etm4_parser *parser, struct cursor *cursor, unsigned header,
                         struct etm4_packet *packet)
{
    uint64_t address = parser->history[0];
    switch (header) {
    case ETM4_HEADER_EXACT_ADDRESS ... ETM4_HEADER_EXACT_ADDRESS + 2:
        address = parser->history[header - ETM4_HEADER_EXACT_ADDRESS];
        break;
    case ETM4_HEADER_SHORT_ADDRESS ... ETM4_HEADER_SHORT_ADDRESS + 1: {
        unsigned first = cursor_u8(cursor), second = first & 0x80 ? cursor_u8(cursor) : 0;
        address = etm4_short_address(address, first, second, header - ETM4_HEADER_SHORT_ADDRESS);
        break;
    }
    case ETM4_HEADER_32_BIT_ADDRESS ... ETM4_HEADER_32_BIT_ADDRESS + 1:
        address = etm4_long_address(address, ETM4_KEPT_BY_32_BITS, read_little_endian(cursor, 4),
                                    header - ETM4_HEADER_32_BIT_ADDRESS);
        break;
    case ETM4_HEADER_64_BIT_ADDRESS ... ETM4_HEADER_64_BIT_ADDRESS + 1:
        address = etm4_long_address(address, 0, read_little_endian(cursor, 8),
                                    header - ETM4_HEADER_64_BIT_ADDRESS);
        break;
    default:
        return false;
    }
    set_address(parser, packet, address);
    return true;
}

static void read_context(struct etm4_parser *parser, struct cursor *cursor,
                         struct etm4_packet *packet)
{
    struct etm4_context *context = &parser->context;
    unsigned info = cursor_u8(cursor);
    context->exception_level = info & 3;
    context->is_64_bit = info & 0x10;
    context->is_secure = !(info & 0x20);
    if (info & 0x40)
        context->vmid =
            (uint32_t)read_little_endian(cursor, bits_extract(parser->unit->idr2, 10, 5));
    if (info & 0x80)
        context->context_id =
            (uint32_t)read_little_endian(cursor, bits_extract(parser->unit->idr2, 5, 5));
    packet->has_context = true;
    packet->context = *context;
}

static bool read_address_and_any_context(struct etm4_parser *parser, struct cursor *cursor,
                                         unsigned header, struct etm4_packet *packet)
{
    enum { PLAIN_FORM = ETM4_HEADER_32_BIT_ADDRESS - 0x82 };
    bool has_context = header >= 0x82 && header <= 0x86;
    if (!read_address(parser, cursor, has_context ? header + PLAIN_FORM : header, packet))
        return false;
    if (has_context)
        read_context(parser, cursor, packet);
    return true;
}

static enum etm4_kind read_extension(struct cursor *cursor)
{
    switch (cursor_u8(cursor)) {
    case 0x00:
        for (unsigned size = 2; size < ETM4_ALIGNMENT_SIZE - 1; size++)
            if (cursor_u8(cursor))
                return ETM4_INVALID;
        return cursor_u8(cursor) == 0x80 ? ETM4_ALIGNMENT : ETM4_INVALID;
    case 0x03:
        return ETM4_DISCARD;
    case 0x05:
        return ETM4_OVERFLOW;
    default:
        return ETM4_INVALID;
    }
}

static enum etm4_kind read_trace_info(struct etm4_parser *parser, struct cursor *cursor,
                                      struct etm4_packet *packet)
{
    enum { INFO, KEY, SPECULATION, CYCLE_THRESHOLD, COMMIT_WINDOW, SECTION_COUNT };
    uint32_t present = read_count(cursor), sections[SECTION_COUNT];
    for (unsigned section = 0; section < SECTION_COUNT; section++)
        sections[section] = present >> section & 1 ? read_count(cursor) : 0;
    *parser = (struct etm4_parser){parser->unit, .cycle_threshold = sections[CYCLE_THRESHOLD]};
    packet->count = sections[SPECULATION];
    packet->value = sections[INFO];
    return ETM4_TRACE_INFO;
}

static enum etm4_kind read_timestamp(struct etm4_parser *parser, struct cursor *cursor,
                                     unsigned header, struct etm4_packet *packet)
{
    enum { LAST_SHIFT = 56 }; /* the ninth byte is all data */
    for (unsigned shift = 0, more = true; more; shift += 7) {
        uint64_t byte = cursor_u8(cursor), mask = shift == LAST_SHIFT ? 0xff : 0x7f;
        parser->timestamp = (parser->timestamp & ~(mask << shift)) | (byte & mask) << shift;
        more = byte > mask;
    }
    packet->value = parser->timestamp;
    packet->has_cycles = header & 1;
    if (packet->has_cycles)
        packet->cycles = read_count(cursor);
    return ETM4_TIMESTAMP;
}

static enum etm4_kind read_exception(struct etm4_parser *parser, struct cursor *cursor,
                                     struct etm4_packet *packet)
{
    unsigned info = cursor_u8(cursor);
    packet->count = info >> 1 & 0x1f;
    if (info & 0x80)
        packet->count |= (cursor_u8(cursor) & 0x1fU) << 5;
    packet->at_branch_target = (info & 0x41) == 0x40;
    bool is_ete = parser->unit->protocol == PROTOCOL_ETE;
    unsigned header = cursor_u8(cursor);
    if (is_ete && header == ETM4_HEADER_IGNORE) { /* the address is not known */
        set_address(parser, packet, 0);
        packet->has_address = false;
    } else if (!read_address_and_any_context(parser, cursor, header, packet)) {
        return ETM4_INVALID;
    }
    if (is_ete && packet->count == EXCEPTION_TRANSACTION_FAILURE)
        return ETM4_TRANSACTION_FAILURE;
    if (packet->count == EXCEPTION_RESET && !parser->unit->is_m_profile)
        packet->has_address = false;
    return ETM4_EXCEPTION;
}

static enum etm4_kind read_cycle_count(const struct etm4_parser *parser, struct cursor *cursor,
                                       unsigned header, struct etm4_packet *packet)
{
    bool commits = !(parser->unit->idr0 & IDR0_CYCLE_COUNTS_DO_NOT_COMMIT);
    packet->has_cycles = true;
    if (header >= 0x10) {
        packet->commits = (header >> 2 & 3) + 1;
        packet->cycles = header & 3;
    } else if (header < 0x0e) {
        unsigned payload = cursor_u8(cursor);
        int64_t least = header & 1 ? (int64_t)parser->unit->idr8 - 15 : 1;
        packet->commits = (uint32_t)MAX(least + (payload >> 4), 0);
        packet->cycles = payload & 15;
    } else {
        packet->commits = commits ? read_count(cursor) : 0;
        packet->has_cycles = !(header & 1);
        packet->cycles = packet->has_cycles ? read_count(cursor) : 0;
    }
    packet->cycles += parser->cycle_threshold;
    if (!commits)
        packet->commits = 0;
    return ETM4_CYCLE_COUNT;
}

static enum etm4_kind read_cancel(struct cursor *cursor, unsigned header,
                                  struct etm4_packet *packet)
{
    static const uint32_t atoms[] = {0, ATOMS(1, 1), ATOMS(2, 3), ATOMS(1, 0)};
    packet->mispredicts = header != 0x2e;
    if (header < 0x30) {
        packet->count = read_count(cursor);
    } else if (header < 0x38) {
        packet->count = header >> 2 & 1;
        packet->atoms = atoms[header & 3];
    } else {
        packet->count = (header >> 1 & 3) + 2;
        packet->atoms = atoms[header & 1];
    }
    return ETM4_CANCEL;
}

static enum etm4_kind read_q(struct etm4_parser *parser, struct cursor *cursor, unsigned header,
                             struct etm4_packet *packet)
{
    enum { COUNT_ONLY = 0xac, NOTHING = 0xaf, PLAIN_FORM = 0xa0 - ETM4_HEADER_EXACT_ADDRESS };
    if (!(parser->unit->idr0 & IDR0_Q_ELEMENTS))
        return ETM4_INVALID;
    if (header != COUNT_ONLY && header != NOTHING &&
        (header > COUNT_ONLY || !read_address(parser, cursor, header - PLAIN_FORM, packet)))
        return ETM4_INVALID;
    packet->has_count = header != NOTHING;
    packet->count = packet->has_count ? read_count(cursor) : 0;
    return ETM4_Q;
}

static enum etm4_kind read_ete_packet(struct etm4_parser *parser, struct cursor *cursor,
                                      unsigned header, struct etm4_packet *packet)
{
    static const uint8_t plain_forms[] = {0x90, 0x91, 0x92, 0, 0x95, 0x96, 0x9a, 0x9b, 0x9d, 0x9e};
    switch (header) {
    case 0x09:
        packet->count = cursor_u8(cursor);
        packet->value = read_little_endian(cursor, 8);
        return ETM4_INSTRUMENTATION;
    case 0x0a:
        return ETM4_TRANSACTION_START;
    case 0x0b:
        return ETM4_TRANSACTION_COMMIT;
    case 0xb0 ... 0xb9:
        return read_address(parser, cursor, plain_forms[header - 0xb0], packet)
                   ? ETM4_SOURCE_ADDRESS
                   : ETM4_INVALID;
    default:
        return ETM4_INVALID;
    }
}

static enum etm4_kind read_packet(struct etm4_parser *parser, struct cursor *cursor,
                                  struct etm4_packet *packet)
{
    unsigned header = cursor_u8(cursor);
    bool is_ete = parser->unit->protocol == PROTOCOL_ETE;
    switch (header) {
    case 0x00:
        return read_extension(cursor);
    case 0x01:
        return read_trace_info(parser, cursor, packet);
    case 0x02 ... 0x03:
        return read_timestamp(parser, cursor, header, packet);
    case 0x04:
        return ETM4_TRACE_ON;
    case 0x05:
        return parser->unit->is_m_profile ? ETM4_FUNCTION_RETURN : ETM4_INVALID;
    case 0x06:
        return read_exception(parser, cursor, packet);
    case 0x07:
        return is_ete ? ETM4_INVALID : ETM4_EXCEPTION_RETURN;
    case 0x0c ... 0x1f:
        return read_cycle_count(parser, cursor, header, packet);
    case 0x2d:
        packet->commits = read_count(cursor);
        return ETM4_COMMIT;
    case 0x2e ... 0x3f:
        return read_cancel(cursor, header, packet);
    case ETM4_HEADER_IGNORE:
        return ETM4_IGNORE;
    case 0x71 ... 0x7f:
        packet->value = header & 15;
        return ETM4_EVENT;
    case 0x80:
        packet->has_context = true;
        packet->context = parser->context;
        return ETM4_CONTEXT;
    case 0x81:
        read_context(parser, cursor, packet);
        return ETM4_CONTEXT;
    case 0x88:
        return ETM4_TIMESTAMP_MARKER;
    case 0xa0 ... 0xaf:
        return read_q(parser, cursor, header, packet);
    case ETM4_HEADER_FIRST_ATOMS ... 0xff:
        packet->atoms = etm4_atom_patterns[header - ETM4_HEADER_FIRST_ATOMS];
        return ETM4_ATOMS;
    default:
        if (read_address_and_any_context(parser, cursor, header, packet))
            return ETM4_ADDRESS;
        return is_ete ? read_ete_packet(parser, cursor, header, packet) : ETM4_INVALID;
    }
}

void etm4_parse(struct etm4_parser *parser, struct cursor *cursor, struct etm4_packet *packet)
{
    *packet = (struct etm4_packet){0};
    packet->kind = read_packet(parser, cursor, packet);
    if (cursor->failed)
        *packet = (struct etm4_packet){ETM4_INCOMPLETE};
}
