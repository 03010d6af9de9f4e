#include "output/hex_dump.h"

#include "base/number.h"

static void dump_row(struct buffer *out, struct span row, size_t row_size)
{
    static const char digits[] = "0123456789abcdef";
    size_t start = out->size;
    buffer_repeat(out, ' ', row_size * 4 + 2);
    char *numbers = out->data + start, *characters = numbers + row_size * 3 + 2;
    for (size_t i = 0; i < row.size; i++) {
        uint8_t byte = row.data[i];
        numbers[3 * i + 1] = digits[byte >> 4];
        numbers[3 * i + 2] = digits[byte & 15];
        characters[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
    }
    buffer_char(out, '\n');
}

void hex_dump(struct buffer *out, struct span bytes, const struct hex_dump_form *form)
{
    for (size_t at = 0; at < bytes.size; at += form->row_size) {
        buffer_text(out, at ? form->margin : form->first_margin);
        buffer_zero_padded_hex(out, at, 4);
        buffer_text(out, form->after_offset);
        dump_row(out, (struct span){bytes.data + at, MIN(form->row_size, bytes.size - at)},
                 form->row_size);
    }
}
