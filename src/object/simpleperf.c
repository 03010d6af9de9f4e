/* Android's simpleperf stores the symbols that its samples hit in the recording itself. */
#include "base/number.h"
#include "base/protobuf.h"
#include "object/host.h"
#include "object/private.h"

enum file_type { TYPE_KERNEL, TYPE_MODULE, TYPE_ELF, TYPE_DEX };

/* The field numbers of the newer feature, which is made of protobuf messages. */
enum { FILE_PATH = 1, FILE_TYPE, FILE_LOWEST_ADDRESS, FILE_SYMBOL, FILE_ELF = 6, FILE_MODULE };
enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE, SYMBOL_NAME };

struct embedded_file {
    struct span path;
    enum file_type type;
    uint64_t lowest_address;
    bool has_lowest_offset;
    uint64_t lowest_offset; /* where the lowest address is in the file or the loaded module */
};

struct field {
    uint64_t number, value;
    struct span bytes;
};

static bool next_field(struct cursor *message, struct field *field)
{
    if (!cursor_remaining(message))
        return false;
    uint64_t tag = cursor_uleb128(message), wire_type = bits_extract(tag, 0, WIRE_TYPE_BITS);
    *field = (struct field){tag >> WIRE_TYPE_BITS, cursor_uleb128(message)};
    if (wire_type == WIRE_BYTES)
        field->bytes = cursor_take(message, field->value);
    return !message->failed && (wire_type == WIRE_BYTES || wire_type == WIRE_VARINT);
}

static void add_symbol(symbol_entries *entries, uint64_t address, uint64_t size, struct span name)
{
    if (entries && name.size)
        vector_push(entries, (struct symbol_entry){.start = address,
                                                   .name = (const char *)name.data,
                                                   .size = (uint32_t)size,
                                                   .name_length = (uint16_t)MIN(
                                                       name.size, (size_t)SYMBOL_MOST_NAME_BYTES)});
}

static void read_symbol_message(struct span bytes, symbol_entries *entries)
{
    struct field field, fields[SYMBOL_NAME + 1] = {0};
    for (struct cursor message = cursor_over(bytes, false); next_field(&message, &field);)
        if (field.number <= SYMBOL_NAME)
            fields[field.number] = field;
    add_symbol(entries, fields[SYMBOL_ADDRESS].value, fields[SYMBOL_SIZE].value,
               fields[SYMBOL_NAME].bytes);
}

static struct embedded_file read_file_message(struct cursor message, symbol_entries *entries)
{
    struct embedded_file file = {0};
    for (struct field field, offset; next_field(&message, &field);) {
        if (field.number == FILE_PATH) {
            file.path = field.bytes;
        } else if (field.number == FILE_TYPE) {
            file.type = (enum file_type)field.value;
        } else if (field.number == FILE_LOWEST_ADDRESS) {
            file.lowest_address = field.value;
        } else if (field.number == FILE_SYMBOL) {
            read_symbol_message(field.bytes, entries);
        } else if (field.number == FILE_ELF || field.number == FILE_MODULE) {
            struct cursor inner = cursor_over(field.bytes, false);
            file.lowest_offset = next_field(&inner, &offset) ? offset.value : 0;
            file.has_lowest_offset = file.lowest_offset != UINT64_MAX;
        }
    }
    return file;
}

static struct span take_text(struct cursor *cursor)
{
    const char *text = cursor_text(cursor);
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static struct embedded_file read_old_file(struct cursor body, symbol_entries *entries)
{
    struct embedded_file file = {take_text(&body)};
    file.type = (enum file_type)cursor_u32(&body);
    file.lowest_address = cursor_u64(&body);
    for (uint32_t count = cursor_u32(&body); count && !body.failed; count--) {
        uint64_t address = cursor_u64(&body), size = cursor_u32(&body);
        add_symbol(entries, address, size, take_text(&body));
    }
    file.lowest_offset = cursor_u64(&body);
    file.has_lowest_offset = !body.failed && file.lowest_offset != UINT64_MAX;
    return file;
}

/* With NULL `entries`, the symbols are skipped. */
static struct embedded_file read_file(const struct recording *recording, struct span bytes,
                                      symbol_entries *entries)
{
    struct cursor body = cursor_over(bytes, recording->swap);
    return recording->features[FEATURE_SIMPLEPERF_FILE2].data ? read_file_message(body, entries)
                                                              : read_old_file(body, entries);
}

void simpleperf_list_files(struct object_store *store)
{
    struct cursor files = recording_feature(store->recording, FEATURE_SIMPLEPERF_FILE2);
    if (files.failed)
        files = recording_feature(store->recording, FEATURE_SIMPLEPERF_FILE);
    while (cursor_remaining(&files)) {
        struct span bytes = cursor_take(&files, cursor_u32(&files));
        struct embedded_file file = read_file(store->recording, bytes, NULL);
        if (!file.path.size)
            continue;
        const char *path = arena_text(&store->arena, (const char *)file.path.data, file.path.size);
        span_map_insert(&store->embedded_files, file.type == TYPE_KERNEL ? KERNEL_NAME : path, NULL)
            ->value = bytes;
    }
}

/* From the file's addresses to location offsets. */
static uint64_t find_shift(const struct object *object, const struct embedded_file *file)
{
    if (file->type == TYPE_ELF)
        return (file->has_lowest_offset ? file->lowest_offset : object->first_offset) -
               file->lowest_address;
    if (file->type == TYPE_MODULE && file->has_lowest_offset)
        return object->start + file->lowest_offset - file->lowest_address;
    return 0;
}

bool simpleperf_add_symbols(struct object *object)
{
    const struct span_map_entry *embedded = span_map_find(
        &object->store->embedded_files, object->kind == OBJECT_KERNEL ? KERNEL_NAME : object->path);
    if (!embedded)
        return false;
    symbol_entries *entries = &object->symbols.entries;
    size_t first = entries->count;
    struct embedded_file file = read_file(object->store->recording, embedded->value, entries);
    for (size_t i = first; i < entries->count; i++)
        entries->items[i].start += find_shift(object, &file);
    return entries->count > first;
}
