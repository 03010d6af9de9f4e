#include "tui/draw.h"

#include <wchar.h>

#include "base/text.h"

enum { TAB_WIDTH = 4 };

struct glyph {
    wchar_t character;
    int width;
    size_t size; /* in bytes */
};

/* For a terminal without UTF-8. */
static wchar_t plain_likeness(const char *text)
{
    static const char *const pairs[] = {"^↑", "v↓", ">→", "<←", "/↗", "*↕", ">⇒", "!◆",
                                        "-─", "|│", ",┌", "`└", "+├", "~…", "_█"};
    for (size_t i = 0; i < ARRAY_COUNT(pairs); i++) {
        if (text_starts_with(text, pairs[i] + 1))
            return pairs[i][0];
    }
    return L'?';
}

static struct glyph glyph_at(const char *text)
{
    unsigned char first = (unsigned char)*text;
    if (first == '\t')
        return (struct glyph){L' ', TAB_WIDTH, 1};
    if (first <= '~')
        return (struct glyph){first < ' ' ? L'?' : first, 1, 1};
    struct glyph glyph = {.size = 1};
    while (text_is_continuation(text[glyph.size]))
        glyph.size++;
    bool is_whole = mbrtowc(&glyph.character, text, glyph.size, &(mbstate_t){0}) == glyph.size;
    glyph.width = is_whole ? wcwidth(glyph.character) : -1;
    return glyph.width < 0 ? (struct glyph){plain_likeness(text), 1, glyph.size} : glyph;
}

/* Steps over a colour code if the text starts with one. */
static bool take_color(const char **text, bool has_color, attr_t *style)
{
    static const struct {
        const char *code;
        enum color_pair pair;
        attr_t plain;
    } colors[] = {
        {COLOR_RESET},           {COLOR_HOT, PAIR_HOT, A_BOLD},
        {COLOR_WARM, PAIR_WARM}, {COLOR_SOURCE, PAIR_SOURCE, A_DIM},
        {COLOR_FAINT, 0, A_DIM},
    };
    for (size_t i = 0; **text == KEY_ESCAPE && i < ARRAY_COUNT(colors); i++) {
        if (text_starts_with(*text, colors[i].code)) {
            *text += strlen(colors[i].code);
            *style =
                has_color && colors[i].pair ? (attr_t)COLOR_PAIR(colors[i].pair) : colors[i].plain;
            return true;
        }
    }
    return false;
}

static bool is_end(const char *text)
{
    return !*text || *text == '\n';
}

void draw_text(const struct terminal *terminal, struct strip strip, const char *text)
{
    if (strip.width <= 0 || mvhline(strip.y, strip.x, ' ' | strip.style, strip.width) == ERR)
        return;
    attr_t style = A_NORMAL;
    for (int at = -strip.skipped; !is_end(text);) {
        if (take_color(&text, terminal->has_color, &style))
            continue;
        struct glyph glyph = glyph_at(text);
        if (at + glyph.width > strip.width)
            break;
        attrset((int)(strip.style ?: style));
        /* A combining mark joins the character before it, so there must be one. */
        if (at >= !glyph.width)
            mvaddnwstr(strip.y, strip.x + at, &glyph.character, 1);
        at += glyph.width;
        text += glyph.size;
    }
    attrset(A_NORMAL);
}

int draw_width(const char *text)
{
    int width = 0;
    for (attr_t style; !is_end(text);) {
        if (take_color(&text, false, &style))
            continue;
        struct glyph glyph = glyph_at(text);
        width += glyph.width;
        text += glyph.size;
    }
    return width;
}

void draw_plain(struct buffer *out, const char *text)
{
    for (attr_t style; !is_end(text);) {
        if (!take_color(&text, false, &style))
            buffer_char(out, *text++);
    }
}

void draw_fit(struct buffer *out, const char *text, int width)
{
    if (width <= 0)
        return;
    bool is_cut = draw_width(text) > width;
    int room = width - is_cut;
    for (struct glyph glyph; !is_end(text) && (glyph = glyph_at(text)).width <= room;) {
        buffer_append(out, text, glyph.size);
        text += glyph.size;
        room -= glyph.width;
    }
    buffer_text(out, is_cut ? "…" : "");
    buffer_repeat(out, ' ', (size_t)room);
}
