#include "view/source_line.h"

#include "base/text.h"

const char *site_file(const struct site *site, bool full_path)
{
    if (!site_has_line(site))
        return NULL;
    return full_path ? site->source->file : text_base_name(site->source->file);
}

void site_format_line(struct buffer *out, const struct site *site, bool full_path)
{
    if (site_has_line(site)) {
        buffer_text(out, site_file(site, full_path));
        buffer_char(out, ':');
        buffer_unsigned(out, site->source->line, 0);
    } else if (site->symbol) {
        buffer_text(out, symbol_name(site->symbol));
        buffer_char(out, '+');
        buffer_unsigned(out, site->location->offset - site->symbol->start, 0);
    } else if (site->location->object) {
        buffer_text(out, object_short_name(site->location->object));
        buffer_char(out, '[');
        buffer_hex(out, site->location->offset, 0);
        buffer_char(out, ']');
    } else {
        buffer_text(out, "??:0");
    }
}
