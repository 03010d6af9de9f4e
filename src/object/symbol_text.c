#include "object/symbol_text.h"

#include "base/number.h"
#include "base/text.h"
#include "object/elf_symbols.h"

enum { LAST_SYMBOL_PAGE = 4096, MOST_MODULE_NAME_BYTES = 255, SHORT_KALLSYMS_LINE = 32 };

static bool is_blank(uint8_t character)
{
    return character == ' ' || character == '\t';
}

static void skip_blanks(struct cursor *line)
{
    while (line->at < line->end && is_blank(*line->at))
        line->at++;
}

/* Eight hexadecimal digits at once. False if any byte is something else. */
static inline bool parse_eight_digits(const uint8_t *text, uint32_t *value)
{
    const uint64_t ones = UINT64_C(0x0101010101010101), tops = ones * 0x80;
    uint64_t word = load_u64(text, !HOST_IS_BIG_ENDIAN), lower = word | ones * 0x20;
    uint64_t digits = (word + ones * (0x80 - '0')) & ~(word + ones * (0x7f - '9'));
    uint64_t letters = (lower + ones * (0x80 - 'a')) & ~(lower + ones * (0x7f - 'f')) & tops;
    if (((digits | letters) & ~word & tops) != tops)
        return false;
    word = (word & ones * 0x0f) + (letters >> 7) * 9;
    word = (word | word >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word | word >> 8) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(word | word >> 16);
    return true;
}

/* Takes a hexadecimal number and the blanks around it. Something must follow. */
static bool take_any_number(struct cursor *line, uint64_t *number)
{
    skip_blanks(line);
    if (cursor_remaining(line) > 2 && line->at[0] == '0' && (line->at[1] | 0x20) == 'x')
        line->at += 2;
    const uint8_t *at = line->at;
    uint64_t value = 0;
    for (; at < line->end && !is_blank(*at); at++) {
        unsigned digit = *at - (unsigned)'0', letter = (*at | 0x20U) - 'a';
        if (digit > 9 && letter > 5)
            return false;
        value = value << 4 | (digit <= 9 ? digit : letter + 10);
    }
    bool fits = at > line->at && at - line->at <= 16;
    line->at = at;
    skip_blanks(line);
    *number = value;
    return fits && line->at < line->end;
}

/* The same, but quick for a 64-bit kernel's addresses, of which there are hundreds of thousands. */
static inline bool take_number(struct cursor *line, uint64_t *number)
{
    enum { DIGITS = 16 };
    const uint8_t *at = line->at;
    uint32_t high, low;
    if (cursor_remaining(line) <= DIGITS + 1 || at[DIGITS] != ' ' || is_blank(at[DIGITS + 1]) ||
        !parse_eight_digits(at, &high) || !parse_eight_digits(at + DIGITS / 2, &low))
        return take_any_number(line, number);
    *number = (uint64_t)high << 32 | low;
    line->at += DIGITS + 1;
    return true;
}

static void trim_end(struct cursor *line)
{
    while (line->at < line->end && is_blank(line->end[-1]))
        line->end--;
}

/* Takes "[module]" off the end of the line. NULL if the line names none. */
static struct kallsyms_module *take_module(struct kallsyms *kallsyms, struct cursor *line)
{
    const uint8_t *bracket =
        line->end[-1] == ']' ? memrchr(line->at, '[', cursor_remaining(line)) : NULL;
    if (!bracket || line->end - bracket > MOST_MODULE_NAME_BYTES)
        return NULL;
    char name[MOST_MODULE_NAME_BYTES + 1] = "";
    memcpy(name, bracket, (size_t)(line->end - bracket));
    line->end = bracket;
    trim_end(line);
    uint32_t index;
    const char *kept_name = text_pool_intern(&kallsyms->module_names, name, &index);
    struct kallsyms_module *module = vector_at_grown(&kallsyms->modules, index);
    module->name = kept_name;
    return module;
}

static void parse_kallsyms_line(struct cursor line, struct span reference,
                                struct kallsyms *kallsyms)
{
    uint64_t address;
    if (!take_number(&line, &address) || !address)
        return;
    uint8_t type = cursor_u8(&line) | 0x20;
    skip_blanks(&line);
    trim_end(&line);
    if (!cursor_remaining(&line))
        return;
    struct kallsyms_module *module = take_module(kallsyms, &line);
    size_t length = MIN(cursor_remaining(&line), (size_t)SYMBOL_MOST_NAME_BYTES);
    if (!module && length == reference.size && memcmp(line.at, reference.data, length) == 0)
        kallsyms->reference_address = address;
    bool is_code = type == 't' || type == 'w';
    if ((!is_code && type != 'd' && type != 'b') ||
        symbol_name_is_marker((const char *)line.at, length))
        return;
    if (module && is_code) {
        module->code_start = module->code_start ? MIN(module->code_start, address) : address;
        module->code_last = MAX(module->code_last, address);
    }
    symbol_entries *entries = module ? &module->entries : &kallsyms->core;
    vector_push(entries, (struct symbol_entry){.start = address,
                                               .name = (const char *)line.at,
                                               .size = UINT32_MAX,
                                               .name_length = (uint16_t)length,
                                               .is_open_ended = true});
}

/* kallsyms has no sizes, so the last symbol is given the rest of its page and the next one. */
static void close_list(symbol_entries *entries)
{
    symbol_entries_sort(entries);
    if (entries->count) {
        struct symbol_entry *last = vector_last(entries);
        last->size =
            (uint32_t)(align_up(last->start, LAST_SYMBOL_PAGE) - last->start) + LAST_SYMBOL_PAGE;
    }
}

void kallsyms_parse(struct span text, const char *reference_name, struct kallsyms *kallsyms)
{
    struct span reference = {(const uint8_t *)reference_name, strlen(reference_name)};
    vector_reserve(&kallsyms->core, text.size / SHORT_KALLSYMS_LINE);
    struct text_lines lines = text_lines_of(text);
    for (struct span line; text_next_line(&lines, &line);)
        parse_kallsyms_line(cursor_over(line, false), reference, kallsyms);
    close_list(&kallsyms->core);
    VECTOR_FOR_EACH (module, &kallsyms->modules)
        close_list(&module->entries);
}

const struct kallsyms_module *kallsyms_find_module(const struct kallsyms *kallsyms,
                                                   const char *name)
{
    const struct text_id_map_entry *entry = text_id_map_find(&kallsyms->module_names.ids, name);
    return entry ? &kallsyms->modules.items[entry->value] : NULL;
}

void kallsyms_release(struct kallsyms *kallsyms)
{
    vector_release(&kallsyms->core);
    VECTOR_FOR_EACH (module, &kallsyms->modules)
        vector_release(&module->entries);
    vector_release(&kallsyms->modules);
    text_pool_release(&kallsyms->module_names);
    *kallsyms = (struct kallsyms){0};
}

/* Names point into the text, so the higher name is on the later line. */
static void drop_replaced_code(symbol_entries *entries)
{
    size_t kept = 0;
    struct symbol_entry cover = {0};
    VECTOR_FOR_EACH (entry, entries) {
        bool is_covered = entry->start - cover.start < cover.size;
        if (is_covered && entry->name < cover.name)
            continue;
        if (kept && entries->items[kept - 1].start == entry->start)
            kept--;
        cover = entries->items[kept++] = *entry;
    }
    entries->count = kept;
}

void jit_map_parse(struct span text, symbol_entries *entries)
{
    struct text_lines lines = text_lines_of(text);
    for (struct span bytes; text_next_line(&lines, &bytes);) {
        struct cursor line = cursor_over(bytes, false);
        uint64_t start, size;
        if (!take_number(&line, &start) || !take_number(&line, &size) || !size)
            continue;
        size_t length = MIN(cursor_remaining(&line), (size_t)SYMBOL_MOST_NAME_BYTES);
        vector_push(entries, (struct symbol_entry){.start = start,
                                                   .name = (const char *)line.at,
                                                   .size = (uint32_t)MIN(size, UINT32_MAX),
                                                   .name_length = (uint16_t)length});
    }
    symbol_entries_sort(entries);
    drop_replaced_code(entries);
}
