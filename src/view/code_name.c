#include "view/code_name.h"

struct code_name code_name_of(struct place place)
{
    struct code_name name = {.address = place_address(place), .dso = "[unknown]"};
    if (!place.object)
        return name;
    name.dso = object_short_name(place.object);
    const struct symbol *symbol = object_find_symbol(place.object, place.offset);
    if (symbol) {
        name.symbol = symbol_name(symbol);
        name.symbol_offset = place.offset - symbol->start;
    }
    return name;
}

void code_name_format(struct buffer *out, const char *symbol, uint64_t offset)
{
    buffer_text(out, symbol ?: "[unknown]");
    if (symbol && offset) {
        buffer_text(out, "+0x");
        buffer_hex(out, offset, 0);
    }
}
