#include "tui/dialogs.h"

#include "base/number.h"
#include "base/text.h"

/* A frame's side and the space inside it; the lines that a box leaves free, with its frame's. */
enum { BOX_SIDE = 2, BOX_SPARE_LINES = 3, NARROWEST_TEXT = 8 };

struct box {
    struct screen screen;
    char *title;
    text_list lines;
    struct list list;
};

static void draw_frame(struct strip inside, int height)
{
    int left = inside.x - BOX_SIDE, right = inside.x + inside.width + BOX_SIDE - 1;
    int top = inside.y - 1, bottom = inside.y + height;
    for (int y = top; y <= bottom; y++) {
        bool is_edge = y == top || y == bottom;
        mvhline(y, left, is_edge ? ACS_HLINE : ' ', right - left);
        mvaddch(y, left, y == top ? ACS_ULCORNER : is_edge ? ACS_LLCORNER : ACS_VLINE);
        mvaddch(y, right, y == top ? ACS_URCORNER : is_edge ? ACS_LRCORNER : ACS_VLINE);
    }
}

static void draw_box(struct box *box, bool shows_cursor)
{
    const struct terminal *terminal = &box->screen.browser->terminal;
    int width = draw_width(box->title);
    VECTOR_FOR_EACH (line, &box->lines)
        width = MAX(width, draw_width(*line));
    width = MIN(width, COLS - 2 * BOX_SIDE);
    int height = MAX(MIN((int)box->lines.count, LINES - BOX_SPARE_LINES), 1);
    struct strip strip = {(LINES - 1 - height) / 2, (COLS - width) / 2, width};
    draw_frame(strip, height);
    draw_text(terminal,
              (struct strip){strip.y - 1, strip.x, MIN(width, draw_width(box->title)), A_BOLD},
              box->title);
    box->list.count = box->lines.count;
    if (!shows_cursor)
        box->list.top = box->list.cursor;
    size_t end = list_settle(&box->list, height);
    if (!shows_cursor)
        box->list.cursor = box->list.top;
    strip.skipped = box->list.skipped;
    for (size_t i = box->list.top; i < end; i++, strip.y++) {
        strip.style = shows_cursor && i == box->list.cursor ? A_REVERSE : A_NORMAL;
        draw_text(terminal, strip, box->lines.items[i]);
    }
}

static bool move_in_box(struct screen *screen, int key)
{
    struct box *box = (struct box *)screen;
    box->list.count = box->lines.count;
    return list_move(&box->list, key);
}

static void release_box(struct screen *screen)
{
    struct box *box = (struct box *)screen;
    free(box->title);
    text_list_release(&box->lines);
}

struct menu {
    struct box box;
    struct screen *owner;
    menu_action *choose;
    VECTOR(int64_t) values;
};

static void draw_menu(struct screen *screen, struct buffer *status)
{
    draw_box((struct box *)screen, true);
    buffer_text(status, "Enter chooses, Esc closes");
}

static void choose_item(struct screen *screen, int key)
{
    struct menu *menu = (struct menu *)screen;
    screen->is_closed = true;
    if (menu->values.count)
        menu->choose(menu->owner, menu->values.items[menu->box.list.cursor]);
}

static void release_menu(struct screen *screen)
{
    release_box(screen);
    vector_release(&((struct menu *)screen)->values);
}

struct menu *menu_open(struct screen *owner, const char *title, menu_action *choose)
{
    static const struct binding bindings[] = {
        {{'\n'}, .act = choose_item}, {{KEY_ESCAPE, 'q'}, .act = screen_close}, {{0}}};
    static const struct screen_type type = {
        .bindings = bindings,
        .is_dialog = true,
        .draw = draw_menu,
        .take_key = move_in_box,
        .release = release_menu,
    };
    struct menu *menu = NEW(struct menu);
    *menu = (struct menu){{.title = text_format(" %s ", title)}, owner, choose};
    browser_push(owner->browser, &menu->box.screen, &type);
    return menu;
}

void menu_add(struct menu *menu, int64_t value, const char *format, ...)
{
    vector_push(&menu->box.lines, TEXT_FORMAT_ARGUMENTS(format));
    vector_push(&menu->values, value);
}

void menu_select_last(struct menu *menu)
{
    menu->box.list.cursor = menu->values.count - 1;
}

struct pager {
    struct box box;
    char *text;
};

/* Counting bytes rather than cells can only make a line shorter than it might be. */
static void wrap_text(text_list *lines, const char *text, size_t width)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (length > width) {
            const char *space = memrchr(text, ' ', width + 1);
            length = space && space > text ? (size_t)(space - text) : width;
            while (text_is_continuation(text[length]))
                length++;
        }
        vector_push(lines, text_copy_part(text, length));
        text += length + (text[length] == ' ' || text[length] == '\n');
    }
}

static void draw_pager(struct screen *screen, struct buffer *status)
{
    struct pager *pager = (struct pager *)screen;
    struct box *box = &pager->box;
    text_list_release(&box->lines);
    wrap_text(&box->lines, pager->text, (size_t)MAX(COLS - 2 * BOX_SIDE, (int)NARROWEST_TEXT));
    draw_box(box, false);
    bool has_more = box->list.top + (size_t)box->list.height < box->list.count;
    buffer_text(status, has_more ? "Space shows more, Esc closes" : "Esc closes");
}

static void release_pager(struct screen *screen)
{
    release_box(screen);
    free(((struct pager *)screen)->text);
}

void pager_open(struct browser *browser, const char *title, const char *text)
{
    static const struct binding bindings[] = {
        {{KEY_ESCAPE, 'q', '\n'}, .act = screen_close}, {{'?', 'h'}, .act = screen_close}, {{0}}};
    static const struct screen_type type = {
        .bindings = bindings,
        .is_dialog = true,
        .draw = draw_pager,
        .take_key = move_in_box,
        .release = release_pager,
    };
    struct pager *pager = NEW(struct pager);
    *pager = (struct pager){{.title = text_format(" %s ", title)}, text_copy(text)};
    wrap_text(&pager->box.lines, text, (size_t)MAX(COLS, (int)NARROWEST_TEXT));
    browser_push(browser, &pager->box.screen, &type);
}

struct prompt {
    struct screen screen, *owner;
    const char *label;
    prompt_action *accept;
    struct buffer text;
};

static void draw_prompt(struct screen *screen, struct buffer *status)
{
    struct prompt *prompt = (struct prompt *)screen;
    const char *text = buffer_string(&prompt->text);
    while (*text && draw_width(prompt->label) + draw_width(text) + (int)strlen(": ") >= COLS) {
        for (text++; text_is_continuation(*text);)
            text++;
    }
    buffer_format(status, "%s: %s█", prompt->label, text);
}

static bool edit_prompt(struct screen *screen, int key)
{
    struct prompt *prompt = (struct prompt *)screen;
    struct buffer *text = &prompt->text;
    screen->is_closed = key == '\n' || key == KEY_ESCAPE;
    if (key == '\n')
        prompt->accept(prompt->owner, buffer_string(text));
    else if (key == KEY_CONTROL_U)
        text->size = 0;
    else if (key >= ' ' && key <= UINT8_MAX)
        buffer_char(text, (char)key);
    while (key == KEY_BACKSPACE && text->size && text_is_continuation(text->data[--text->size]))
        continue;
    return true;
}

static void release_prompt(struct screen *screen)
{
    buffer_release(&((struct prompt *)screen)->text);
}

void prompt_open(struct screen *owner, const char *label, prompt_action *accept)
{
    static const struct binding none[] = {{{0}}};
    static const struct screen_type type = {
        .bindings = none,
        .is_dialog = true,
        .draw = draw_prompt,
        .take_key = edit_prompt,
        .release = release_prompt,
    };
    struct prompt *prompt = NEW(struct prompt);
    *prompt = (struct prompt){.owner = owner, .label = label, .accept = accept};
    browser_push(owner->browser, &prompt->screen, &type);
}
