#include "support/trace_assembler.h"

#include "support/test.h"

uint32_t a64_b(int distance)
{
    return 0x14000000 | ((uint32_t)(distance / 4) & 0x3ffffff);
}

uint32_t a64_bl(int distance)
{
    return a64_b(distance) | 1U << 31;
}

uint32_t a64_b_ne(int distance)
{
    return 0x54000001 | ((uint32_t)(distance / 4) & 0x7ffff) << 5;
}

struct assembler *assembler_new(enum trace_protocol protocol)
{
    struct assembler *assembler = NEW(struct assembler);
    /* The ID registers of a Cortex-A53, with Q elements, and of an ETE model. */
    assembler->unit = (struct trace_unit){
        protocol, .trace_id = 0x10, .idr0 = 0x28018ea1,
        .idr1 = protocol == PROTOCOL_ETE ? 0x4100fff0 : 0x4100f403, .idr2 = 0x488};
    assembler->itrace = "i1ib";
    assembler->jobs = 1;
    assembler->slice_size = USUAL_SLICE_SIZE;
    for (uint64_t address = CODE_START; address < CODE_START + CODE_SIZE; address += 4)
        code_at(assembler, address, A64_NOP);
    return assembler;
}

void assembler_free(struct assembler *assembler)
{
    buffer_release(&assembler->trace);
    free(assembler);
}

void assembler_place(struct assembler *assembler, uint64_t address, const uint32_t *words,
                     size_t count)
{
    for (size_t at = 0; at < 4 * count; at++)
        assembler->code[address - CODE_START + at] = (uint8_t)(words[at / 4] >> at % 4 * 8);
}

static void put_little_endian(struct assembler *assembler, uint64_t value, unsigned size)
{
    for (; size--; value >>= 8)
        packet_bytes(assembler, (uint8_t)value);
}

void packet_sync(struct assembler *assembler)
{
    packet_bytes(assembler, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0x00);
    memset(assembler->history, 0, sizeof assembler->history);
}

static void remember(struct assembler *assembler, uint64_t address)
{
    memmove(assembler->history + 1, assembler->history, 2 * sizeof address);
    assembler->history[0] = address;
}

static void put_long_address(struct assembler *assembler, uint8_t header, uint64_t address,
                             unsigned size)
{
    unsigned is_thumb = address & 1;
    packet_bytes(assembler, header + is_thumb, address >> (2 - is_thumb) & 0x7f,
                 (address & 0xffff) >> (9 - is_thumb));
    put_little_endian(assembler, address >> 16, size - 2);
}

/* `headers` are those of the exact, short, 32-bit and 64-bit forms. */
static void put_address(struct assembler *assembler, uint64_t address, const uint8_t headers[4])
{
    unsigned is_thumb = address & 1, shift = 2 - is_thumb, match = 0;
    uint64_t changed = address ^ assembler->history[0];
    while (match < 3 && assembler->history[match] != address)
        match++;
    if (match < 3)
        packet_bytes(assembler, headers[0] + match);
    else if (!(changed >> (shift + 7)))
        packet_bytes(assembler, headers[1] + is_thumb, address >> shift & 0x7f);
    else if (!(changed >> (shift + 13))) /* it could hold two more bits; long forms need use too */
        packet_bytes(assembler, headers[1] + is_thumb, (uint8_t)(address >> shift | 0x80),
                     (uint8_t)(address >> (shift + 7)));
    else if (address & 8)
        put_long_address(assembler, headers[2], address, 4);
    else
        put_long_address(assembler, headers[3], address, 8);
    remember(assembler, address);
}

void packet_address(struct assembler *assembler, uint64_t address)
{
    put_address(assembler, address, (const uint8_t[]){0x90, 0x95, 0x9a, 0x9d});
}

void packet_source_address(struct assembler *assembler, uint64_t address)
{
    put_address(assembler, address, (const uint8_t[]){0xb0, 0xb4, 0xb6, 0xb8});
}

void packet_context_and_address(struct assembler *assembler, uint64_t address)
{
    bool is_kernel = address >= KERNEL_START, has_id = assembler->unit.config & CONFIG_CONTEXT_ID;
    put_long_address(assembler, 0x85, address, 8);
    packet_bytes(assembler,
                 is_kernel | (is_kernel || !assembler->is_32_bit) << 4 | 0x20 | has_id << 7);
    put_little_endian(assembler, assembler->context_id, has_id ? 4 : 0);
    remember(assembler, address);
}

void packet_start(struct assembler *assembler, uint64_t address)
{
    packet_bytes(assembler, 0x04);
    packet_context_and_address(assembler, address);
}

/* Writes the longest packet that starts `atoms`, and returns how many it holds. */
static size_t put_atoms(struct assembler *assembler, const char *atoms)
{
    static const struct {
        const char *atoms;
        uint8_t header;
    } fixed[] = {{"NEEEE", 0xf5}, {"NNNNN", 0xd5}, {"NENEN", 0xd6}, {"ENENE", 0xd7},
                 {"NEEE", 0xdc},  {"NNNN", 0xdd},  {"NENE", 0xde},  {"ENEN", 0xdf}};
    size_t length = strlen(atoms), taken = strspn(atoms, "E");
    taken = taken > 23 ? 23 : taken - (taken == length);
    if (taken >= 3) {
        packet_bytes(assembler, (uint8_t)((atoms[taken] == 'E' ? 0xc0 : 0xe0) + taken - 3));
        return taken + 1;
    }
    for (size_t at = 0; at < ARRAY_COUNT(fixed); at++) {
        if (!strncmp(atoms, fixed[at].atoms, strlen(fixed[at].atoms))) {
            packet_bytes(assembler, fixed[at].header);
            return strlen(fixed[at].atoms);
        }
    }
    length = length > 3 ? 3 : length;
    uint8_t header = length == 1 ? 0xf6 : length == 2 ? 0xd8 : 0xf8;
    for (size_t at = 0; at < length; at++)
        header |= (atoms[at] == 'E') << at;
    packet_bytes(assembler, header);
    return length;
}

void packet_atoms(struct assembler *assembler, const char *atoms)
{
    while (*atoms)
        atoms += put_atoms(assembler, atoms);
}

void packet_exception(struct assembler *assembler, unsigned number, uint64_t return_address,
                      bool at_branch_target)
{
    packet_bytes(assembler, 0x06, (uint8_t)(number << 1 | (at_branch_target ? 0x40 : 1)));
    packet_address(assembler, return_address);
}

void packet_timestamp(struct assembler *assembler, uint64_t time)
{
    packet_bytes(assembler, 0x02);
    for (unsigned shift = 0; shift < 56; shift += 7)
        packet_bytes(assembler, (uint8_t)(time >> shift | 0x80));
    packet_bytes(assembler, (uint8_t)(time >> 56));
}

void frames_pack(struct span bytes, unsigned trace_id, uint64_t seed, struct buffer *frames)
{
    enum { OTHER_ID = 0x33 };
    /* Each source has at least two bytes in a row, so that a pair holds at most one change. */
    CLEANUP(buffer_release) struct buffer ids = {0}, data = {0};
    for (size_t at = 0; at < bytes.size;) {
        size_t own = 2 + test_random(&seed) % 60, other = 2 + test_random(&seed) % 20;
        own = own < bytes.size - at ? own : bytes.size - at;
        buffer_append(&data, bytes.data + at, own);
        buffer_repeat(&ids, (char)trace_id, own);
        buffer_repeat(&data, 0, other);
        buffer_repeat(&ids, OTHER_ID, other);
        at += own;
    }
    size_t size = data.size;
    buffer_repeat(&data, 0, FRAME_SIZE + 1);
    buffer_repeat(&ids, OTHER_ID, FRAME_SIZE + 1);
    char current = 0;
    for (size_t at = 0; at < size;) {
        uint8_t frame[FRAME_SIZE] = {0};
        for (unsigned slot = 0; slot < FRAME_SIZE; slot += 2) {
            bool is_last = slot + 2 == FRAME_SIZE;
            bool is_late = !is_last && ids.data[at] == current && ids.data[at + 1] != current;
            if (ids.data[at] != current || is_late) {
                current = ids.data[at + is_late];
                frame[slot] = (uint8_t)(current << 1 | 1);
                frame[FRAME_SIZE - 1] |= is_late << slot / 2;
            } else {
                frame[slot] = data.data[at] & 0xfe;
                frame[FRAME_SIZE - 1] |= (data.data[at++] & 1) << slot / 2;
            }
            if (!is_last)
                frame[slot + 1] = (uint8_t)data.data[at++];
        }
        buffer_append(frames, frame, sizeof frame);
    }
}
