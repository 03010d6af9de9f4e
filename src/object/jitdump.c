#include "object/jitdump.h"

#include <fnmatch.h>

#include "base/hash_map.h"
#include "base/number.h"
#include "base/text.h"

enum { MAGIC = 0x4A695444, HEADER_SIZE = 40, RECORD_PREFIX_SIZE = 16, FLAG_PROCESSOR_CLOCK = 1 };
enum { RECORD_LOAD, RECORD_MOVE, RECORD_LINES };

/* V8 signs the header's padding, and adds the size of an ELF header to its lines' addresses. */
#define V8_SIGNATURE UINT32_C(0xdeadbeef)
enum { V8_LINE_BIAS = 0x40 };

DEFINE_HASH_MAP(code_index_map, uint64_t, uint32_t, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(pending_lines_map, uint64_t, struct cursor, hash_u64, EQUAL_SCALARS)

struct parser {
    struct jitdump *dump;
    struct span file;
    uint64_t line_bias;
    struct code_index_map codes;            /* by the compiler's own index */
    struct pending_lines_map pending_lines; /* by address; they come before their code */
};

bool jitdump_is_path(const char *path)
{
    return text_ends_with(path, ".dump") && fnmatch("jit-[0-9]*", text_base_name(path), 0) == 0;
}

static int compare_lines(const void *a, const void *b)
{
    const struct jit_line *first = a, *second = b;
    return first->offset != second->offset ? COMPARE(first->offset, second->offset)
                                           : COMPARE(first->line, second->line);
}

static void read_lines(struct parser *parser, struct cursor body, uint64_t address,
                       struct jit_code *code)
{
    struct jitdump *dump = parser->dump;
    const char *file = "";
    code->first_line = dump->lines.count;
    for (uint64_t count = cursor_u64(&body); count && !body.failed; count--) {
        uint64_t offset = cursor_u64(&body) - parser->line_bias - address;
        uint32_t line = cursor_u32(&body), discriminator = cursor_u32(&body);
        const char *name = cursor_text(&body);
        if (!text_equal(name, "\xff")) /* which stands for the previous name */
            file = name;
        if (!body.failed && offset < code->bytes.size)
            vector_push(&dump->lines,
                        (struct jit_line){(uint32_t)offset, line, discriminator, file});
    }
    code->line_count = dump->lines.count - code->first_line;
    if (code->line_count)
        qsort(dump->lines.items + code->first_line, code->line_count, sizeof(struct jit_line),
              compare_lines);
}

static void read_load(struct parser *parser, struct cursor body, struct jit_placement placement)
{
    placement.address = cursor_u64(&body);
    uint64_t size = cursor_u64(&body), index = cursor_u64(&body);
    struct jit_code code = {.name = cursor_text(&body)};
    code.bytes = cursor_take(&body, size);
    if (body.failed || !size || placement.address > UINT64_MAX - size)
        return;
    code.offset = (uint64_t)(code.bytes.data - parser->file.data);
    struct pending_lines_map_entry *lines =
        pending_lines_map_find(&parser->pending_lines, placement.address);
    if (lines) {
        read_lines(parser, lines->value, placement.address, &code);
        pending_lines_map_remove(&parser->pending_lines, lines);
    }
    placement.code = (uint32_t)parser->dump->codes.count;
    code_index_map_insert(&parser->codes, index, NULL)->value = placement.code;
    vector_push(&parser->dump->codes, code);
    vector_push(&parser->dump->placements, placement);
}

static void read_move(struct parser *parser, struct cursor body, struct jit_placement placement)
{
    cursor_u64(&body); /* the old address */
    placement.address = cursor_u64(&body);
    cursor_u64(&body); /* the size, which cannot change */
    const struct code_index_map_entry *moved =
        code_index_map_find(&parser->codes, cursor_u64(&body));
    if (body.failed || !moved ||
        placement.address > UINT64_MAX - parser->dump->codes.items[moved->value].bytes.size)
        return;
    placement.code = moved->value;
    vector_push(&parser->dump->placements, placement);
}

static void read_record(struct parser *parser, uint32_t type, uint64_t time, struct cursor body)
{
    if (type == RECORD_LINES) {
        uint64_t address = cursor_u64(&body);
        pending_lines_map_insert(&parser->pending_lines, address, NULL)->value = body;
    } else if (type == RECORD_LOAD || type == RECORD_MOVE) {
        struct jit_placement placement = {.time = time};
        placement.pid = (int32_t)cursor_u32(&body);
        placement.tid = (int32_t)cursor_u32(&body);
        cursor_u64(&body); /* the start of the code's memory */
        (type == RECORD_LOAD ? read_load : read_move)(parser, body, placement);
    }
}

struct error *jitdump_parse(struct span bytes, struct jitdump *dump)
{
    bool swap = bytes.size >= HEADER_SIZE && load_u32(bytes.data, true) == MAGIC;
    struct cursor header = cursor_over(bytes, swap), file = header;
    uint32_t magic = cursor_u32(&header);
    cursor_u32(&header); /* the version */
    uint32_t header_size = cursor_u32(&header);
    dump->elf_machine = cursor_u32(&header);
    struct parser parser = {dump, bytes, cursor_u32(&header) == V8_SIGNATURE ? V8_LINE_BIAS : 0};
    cursor_skip(&header, sizeof(uint32_t) + sizeof(uint64_t)); /* the pid and a time */
    dump->has_processor_clock = cursor_u64(&header) & FLAG_PROCESSOR_CLOCK;
    dump->big_endian = swap != HOST_IS_BIG_ENDIAN;
    if (header.failed || magic != MAGIC || header_size < HEADER_SIZE)
        return error_new("not a jitdump file");

    for (cursor_skip(&file, header_size); cursor_remaining(&file);) {
        uint32_t type = cursor_u32(&file), size = cursor_u32(&file);
        uint64_t time = cursor_u64(&file);
        struct span body = cursor_take(&file, (uint64_t)size - RECORD_PREFIX_SIZE);
        if (!file.failed)
            read_record(&parser, type, time, cursor_over(body, swap));
    }
    code_index_map_release(&parser.codes);
    pending_lines_map_release(&parser.pending_lines);
    return NULL;
}

void jitdump_release(struct jitdump *dump)
{
    vector_release(&dump->codes);
    vector_release(&dump->lines);
    vector_release(&dump->placements);
}

const struct jit_code *jitdump_find_code(const struct jitdump *dump, uint64_t offset)
{
    size_t count = PARTITION_POINT(i, dump->codes.count, dump->codes.items[i].offset <= offset);
    const struct jit_code *code = count ? &dump->codes.items[count - 1] : NULL;
    return code && offset - code->offset < code->bytes.size ? code : NULL;
}

const struct jit_line *jitdump_find_line(const struct jitdump *dump, uint64_t offset)
{
    const struct jit_code *code = jitdump_find_code(dump, offset);
    if (!code || !code->line_count)
        return NULL;
    const struct jit_line *lines = dump->lines.items + code->first_line;
    size_t count = PARTITION_POINT(i, code->line_count, lines[i].offset <= offset - code->offset);
    return &lines[count ? count - 1 : 0];
}
