/* The BPF programs that were loaded, named as the kernel names them in kallsyms. */
#include <inttypes.h>
#include <linux/bpf.h>
#include <linux/btf.h>

#include "base/hash_map.h"
#include "base/number.h"
#include "base/text.h"
#include "output/header/features.h"

enum { BTF_MOST_NAME_BYTES = 512 };

/* One program's type information. Types are indexed on first use. */
struct type_table {
    struct span bytes, strings;
    VECTOR(uint32_t) name_offsets; /* by type number, less one */
};
DEFINE_HASH_MAP(type_tables, uint32_t, struct type_table, hash_u64, EQUAL_SCALARS)

/* The pointers of `info` are offsets into `arrays`. */
struct program {
    struct bpf_prog_info info;
    struct span arrays;
};

/* Kinds past BTF_KIND_DATASEC are spelt as numbers, since older headers lack them. */
static size_t type_tail_size(uint32_t info)
{
    static const struct {
        uint8_t fixed, per_member;
    } tails[32] = {
        [BTF_KIND_INT] = {4},
        [BTF_KIND_ARRAY] = {12},
        [BTF_KIND_STRUCT] = {0, 12},
        [BTF_KIND_UNION] = {0, 12},
        [BTF_KIND_ENUM] = {0, 8},
        [BTF_KIND_FUNC_PROTO] = {0, 8},
        [BTF_KIND_VAR] = {4},
        [BTF_KIND_DATASEC] = {0, 12},
        [17] = {4},
        [19] = {0, 12},
    };
    uint64_t kind = bits_extract(info, 24, 5);
    return tails[kind].fixed + tails[kind].per_member * bits_extract(info, 0, 16);
}

static void index_types(struct type_table *table)
{
    struct cursor header = cursor_over(table->bytes, false);
    cursor_skip(&header, offsetof(struct btf_header, hdr_len));
    uint64_t base = cursor_u32(&header), types_at = base + cursor_u32(&header);
    struct cursor types = cursor_within(table->bytes, types_at, cursor_u32(&header), false);
    uint64_t strings_at = base + cursor_u32(&header);
    struct cursor strings = cursor_within(table->bytes, strings_at, cursor_u32(&header), false);
    table->strings = cursor_take(&strings, cursor_remaining(&strings));
    table->bytes = (struct span){0};
    while (cursor_remaining(&types)) {
        vector_push(&table->name_offsets, cursor_u32(&types));
        cursor_skip(&types, sizeof(uint32_t) + type_tail_size(cursor_u32(&types)));
    }
}

static struct span type_name(struct type_table *table, uint32_t type)
{
    if (table->bytes.size)
        index_types(table);
    if (type - 1 >= table->name_offsets.count)
        return (struct span){0};
    struct cursor name = cursor_over(table->strings, false);
    cursor_skip(&name, table->name_offsets.items[type - 1]);
    return cursor_take(&name, MIN(cursor_remaining(&name), BTF_MOST_NAME_BYTES));
}

static void find_type_tables(const struct recording *recording, struct type_tables *tables)
{
    struct feature_text text = {.in = recording_feature(recording, FEATURE_BPF_BTF)};
    FEATURE_FOR_EACH (i, &text) {
        struct type_table *table = &type_tables_insert(tables, cursor_u32(&text.in), NULL)->value;
        table->bytes = cursor_take(&text.in, cursor_u32(&text.in));
    }
}

static struct cursor array_item(const struct program *program, uint64_t array, uint64_t index,
                                uint32_t item_size)
{
    return cursor_within(program->arrays, array + index * item_size, item_size, false);
}

static struct span function_name(const struct program *program, uint32_t index,
                                 struct type_tables *tables)
{
    const struct bpf_prog_info *info = &program->info;
    struct type_tables_entry *table = type_tables_find(tables, info->btf_id);
    if (table && index < info->nr_func_info) {
        struct cursor function =
            array_item(program, info->func_info, index, info->func_info_rec_size);
        cursor_skip(&function, offsetof(struct bpf_func_info, type_id));
        return type_name(&table->value, cursor_u32(&function));
    }
    if (info->nr_prog_tags == 1)
        return (struct span){(const uint8_t *)info->name, sizeof info->name};
    return (struct span){(const uint8_t *)"F", 1};
}

static void print_function(struct feature_text *text, const struct program *program, uint32_t index,
                           struct type_tables *tables)
{
    const struct bpf_prog_info *info = &program->info;
    struct cursor tag = array_item(program, info->prog_tags, index, BPF_TAG_SIZE);
    struct cursor address = array_item(program, info->jited_ksyms, index, sizeof(uint64_t));
    struct cursor size = array_item(program, info->jited_func_lens, index, sizeof(uint32_t));
    struct span name = function_name(program, index, tables);
    buffer_text(text->out, "bpf_prog_");
    while (cursor_remaining(&tag))
        buffer_format(text->out, "%02x", cursor_u8(&tag));
    if (name.size && name.data[0]) {
        buffer_char(text->out, '_');
        buffer_printable(text->out, (const char *)name.data,
                         strnlen((const char *)name.data, name.size));
    }
    buffer_format(text->out, " addr 0x%" PRIx64 " size %u\n", cursor_u64(&address),
                  cursor_u32(&size));
}

static void print_program(struct feature_text *text, struct type_tables *tables)
{
    struct program program = {0};
    uint32_t info_size = cursor_u32(&text->in), arrays_size = cursor_u32(&text->in);
    cursor_skip(&text->in, sizeof(uint64_t)); /* which arrays there are */
    struct span info = cursor_take(&text->in, info_size);
    program.arrays = cursor_take(&text->in, arrays_size);
    if (info.size)
        memcpy(&program.info, info.data, MIN(info.size, sizeof program.info));
    uint32_t count = program.info.nr_jited_ksyms;
    if (!count || count != program.info.nr_prog_tags || count > arrays_size / BPF_TAG_SIZE)
        return;
    buffer_format(text->out, "# bpf_prog_info %u:%c", program.info.id, count > 1 ? '\n' : ' ');
    for (uint32_t i = 0; i < count; i++) {
        if (count > 1)
            buffer_format(text->out, "# \tsub_prog %u: ", i);
        print_function(text, &program, i, tables);
    }
}

void print_bpf_programs(struct feature_text *text)
{
    CLEANUP(type_tables_release) struct type_tables tables = {0};
    size_t start = text->out->size;
    find_type_tables(text->recording, &tables);
    /* The kernel's structures are stored as they lay in memory. */
    if (!text->in.swap)
        FEATURE_FOR_EACH (i, text)
            print_program(text, &tables);
    if (text->out->size == start)
        buffer_text(text->out, "# bpf_prog_info empty\n");
    HASH_MAP_FOR_EACH (table, &tables)
        vector_release(&table->value.name_offsets);
}

void print_bpf_types(struct feature_text *text)
{
    size_t start = text->out->size;
    FEATURE_FOR_EACH (i, text) {
        buffer_format(text->out, "# btf info of id %u\n", cursor_u32(&text->in));
        cursor_skip(&text->in, cursor_u32(&text->in));
    }
    if (text->out->size == start)
        buffer_text(text->out, "# btf info empty\n");
}
