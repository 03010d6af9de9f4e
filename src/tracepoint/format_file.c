/* A tracepoint's `format` file: its ID, a line for each field, and its print format. */
#include <ctype.h>

#include "base/number.h"
#include "base/text.h"
#include "tracepoint/formats.h"

#define PRINT_FORMAT "\nprint fmt:"

unsigned type_size(const struct tracepoints *owner, const char *type)
{
    static const struct {
        const char *part;
        unsigned size; /* 0 for that of a long */
    } types[] = {
        {"*", 0},    {"long long", 8}, {"long", 0}, {"size_t", 0}, {"64", 8},
        {"32", 4},   {"16", 2},        {"8", 1},    {"short", 2},  {"char", 1},
        {"bool", 1}, {"unsigned", 4},  {"int", 4},
    };
    for (size_t i = 0; i < ARRAY_COUNT(types); i++)
        if (strstr(type, types[i].part))
            return types[i].size ?: owner->long_size;
    return 0;
}

static uint32_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? (uint32_t)strtoul(found + strlen(label), NULL, 10) : 0;
}

/* Takes "TYPE NAME" or "TYPE NAME[COUNT]" apart, and leaves only the type in the text. */
static void read_declaration(struct tracepoints *owner, char *text, struct tracepoint_field *field)
{
    char *bracket = text_ends_with(text, "]") ? strchr(text, '[') : NULL;
    uint32_t count = bracket ? number_after(bracket, "[") : 0;
    if (bracket)
        *bracket = '\0';
    char *name = text + strlen(text);
    while (name > text && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
        name--;
    field->name = arena_string(&owner->arena, name);
    *name = '\0';

    field->is_relative = strstr(text, "__rel_loc");
    field->is_dynamic = field->is_relative || strstr(text, "__data_loc");
    field->is_array = bracket || field->is_dynamic;
    field->may_be_text = strstr(text, "char") || strstr(text, "u8") || strstr(text, "s8");
    field->is_long = strstr(text, "long");
    field->is_pointer = strchr(text, '*');
    field->element_size = type_size(owner, text) ?: count ? field->size / count : 0;
}

/* A line is: field:int pid; offset:8; size:4; signed:1; */
static bool read_field(struct tracepoints *owner, char *line, struct tracepoint_field *field)
{
    line += strspn(line, " \t");
    char *declaration = strchr(line, ':'), *numbers = declaration ? strchr(declaration, ';') : NULL;
    if (!text_starts_with(line, "field") || !numbers)
        return false;
    *field = (struct tracepoint_field){.offset = number_after(numbers, "offset:"),
                                       .size = number_after(numbers, "size:"),
                                       .is_signed = number_after(numbers, "signed:")};
    *numbers = '\0';
    read_declaration(owner, declaration + 1, field);
    return true;
}

static void read_fields(struct tracepoint *tracepoint, char *lines)
{
    AUTO_VECTOR VECTOR(struct tracepoint_field) fields = {0};
    for (char *line; (line = strsep(&lines, "\n"));) {
        struct tracepoint_field field;
        if (!read_field(tracepoint->owner, line, &field))
            continue;
        if (fields.count == tracepoint->shared_count && text_starts_with(field.name, "common_"))
            tracepoint->shared_count++;
        vector_push(&fields, field);
        tracepoint->fixed_size = MAX(tracepoint->fixed_size, (uint64_t)field.offset + field.size);
    }
    tracepoint->field_count = fields.count;
    if (fields.count)
        tracepoint->fields = arena_copy(&tracepoint->owner->arena, fields.items,
                                        fields.count * sizeof *fields.items);
}

const struct tracepoint *format_file_parse(struct tracepoints *owner, struct span text)
{
    AUTO_FREE char *copy = text_copy_part((const char *)text.data, text.size);
    if (!strstr(copy, "\nID:"))
        return NULL;
    struct tracepoint *tracepoint = ARENA_NEW(&owner->arena, struct tracepoint);
    *tracepoint = (struct tracepoint){owner, number_after(copy, "\nID:")};
    char *print_format = strstr(copy, PRINT_FORMAT);
    if (print_format)
        *print_format = '\0';
    read_fields(tracepoint, copy);
    if (print_format)
        tracepoint->pieces = format_compile(tracepoint, print_format + strlen(PRINT_FORMAT));
    return tracepoint;
}
