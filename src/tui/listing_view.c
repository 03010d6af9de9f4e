#include "tui/listing_view.h"

#include "base/number.h"

enum { ARROW_WIDTH = 3 };

size_t listing_view_line_of(const struct listing_view *view, uint32_t instruction)
{
    const struct listing_row *rows = view->rows.items;
    return PARTITION_POINT(
        at, view->rows.count,
        rows[at].instruction < instruction ||
            (rows[at].instruction == instruction && rows[at].kind == ROW_OF_SOURCE));
}

size_t listing_view_line_at(const struct listing_view *view, uint64_t address)
{
    const struct listing *listing = view->listing;
    size_t after = PARTITION_POINT(at, listing->instructions.count,
                                   listing->instructions.items[at].address <= address);
    return listing_view_line_of(view, (uint32_t)(after ? after - 1 : 0));
}

void listing_view_format(struct listing_view *view, const struct listing_text_options *options)
{
    struct list *list = &view->list;
    uint32_t instruction = view->rows.count ? listing_view_row(view)->instruction : 0;
    size_t count_before = view->rows.count, below_top = list->cursor - MIN(list->top, list->cursor);
    view->text.size = view->rows.count = 0;
    listing_write_rows(view->listing, options, &view->text, &view->rows);
    buffer_string(&view->text);
    list->count = view->rows.count;
    if (list->count == count_before)
        return;
    list->cursor = MIN(listing_view_line_of(view, instruction), list->count - 1);
    list->top = list->cursor - MIN(below_top, list->cursor);
}

void listing_view_release(struct listing_view *view)
{
    listing_freep(&view->listing);
    buffer_release(&view->text);
    vector_release(&view->rows);
}

struct heat {
    uint64_t period;
    uint32_t instruction;
};

static int compare_heat(const void *left, const void *right)
{
    const struct heat *a = left, *b = right;
    return COMPARE(b->period, a->period) ?: COMPARE(a->instruction, b->instruction);
}

size_t listing_view_hot_line(const struct listing_view *view, int step)
{
    const struct listing *listing = view->listing;
    size_t column = 0, columns = listing->counts->columns.count;
    while (column < columns && !listing->totals[column].samples)
        column++;
    AUTO_VECTOR VECTOR(struct heat) hot = {0};
    for (uint32_t i = 0; column < columns && i < listing->instructions.count; i++) {
        struct code_weight weight = listing->instructions.items[i].weights[column];
        if (weight.samples)
            vector_push(&hot, (struct heat){weight.period, i});
    }
    if (!hot.count)
        return view->list.cursor;
    vector_sort(&hot, compare_heat);
    size_t next = 0;
    for (size_t i = 0; step && i < hot.count; i++) {
        if (hot.items[i].instruction == listing_view_row(view)->instruction)
            next = (i + (step > 0 ? 1 : hot.count - 1)) % hot.count;
    }
    return listing_view_line_of(view, hot.items[next].instruction);
}

size_t listing_view_search(const struct listing_view *view, const char *wanted, bool goes_back)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    size_t count = view->rows.count;
    for (size_t i = 1; i <= count; i++) {
        size_t line = (view->list.cursor + (goes_back ? count - i : i)) % count;
        text.size = 0;
        draw_plain(&text, view->text.data + view->rows.items[line].code);
        if (strstr(buffer_string(&text), wanted))
            return line;
    }
    return SIZE_MAX;
}

/* The cursor's own jump or, failing that, every jump that comes to it. */
struct arrows {
    uint32_t target;
    const struct listing_instruction *only_source; /* NULL for all */
    size_t first_line, last_line;
};

static bool is_source(const struct arrows *arrows, const struct listing_instruction *instruction)
{
    return arrows->only_source ? instruction == arrows->only_source
                               : instruction->target.index == arrows->target;
}

static struct arrows arrows_at_cursor(const struct listing_view *view)
{
    const struct listing_row *row = listing_view_row(view);
    const struct listing_instruction *at = listing_view_instruction(view);
    bool jumps = at->target.index != NO_INDEX;
    if (view->hides_arrows || row->kind != ROW_OF_INSTRUCTION || !(jumps || at->is_jump_target))
        return (struct arrows){.first_line = SIZE_MAX};
    struct arrows arrows = {jumps ? at->target.index : row->instruction, jumps ? at : NULL};
    uint32_t first = arrows.target, last = arrows.target;
    for (uint32_t i = 0; i < view->listing->instructions.count; i++) {
        if (is_source(&arrows, &view->listing->instructions.items[i])) {
            first = MIN(first, i);
            last = MAX(last, i);
        }
    }
    arrows.first_line = listing_view_line_of(view, first);
    arrows.last_line = listing_view_line_of(view, last);
    return arrows;
}

static void put_arrow(struct buffer *out, const struct listing_view *view,
                      const struct arrows *arrows, size_t line)
{
    const struct listing_row *row = &view->rows.items[line];
    bool is_target = row->instruction == arrows->target;
    if (line < arrows->first_line || line > arrows->last_line) {
        buffer_repeat(out, ' ', ARROW_WIDTH);
    } else if (row->kind != ROW_OF_INSTRUCTION ||
               !(is_target ||
                 is_source(arrows, &view->listing->instructions.items[row->instruction]))) {
        buffer_text(out, "│  ");
    } else {
        buffer_text(out, line == arrows->first_line ? "┌" : line == arrows->last_line ? "└" : "├");
        buffer_text(out, is_target ? "─→" : "──");
    }
}

void listing_view_draw(struct listing_view *view, const struct terminal *terminal, int y)
{
    draw_line(terminal, y++, A_BOLD, view->text.data);
    size_t end = list_settle(&view->list, LINES - 1 - y);
    struct arrows arrows = arrows_at_cursor(view);
    CLEANUP(buffer_release) struct buffer margin = {0};
    for (size_t line = view->list.top; line < end; line++) {
        const struct listing_row *row = &view->rows.items[line];
        margin.size = 0;
        buffer_append(&margin, view->text.data + row->start, row->numbers_end - row->start);
        buffer_char(&margin, ' ');
        put_arrow(&margin, view, &arrows, line);
        struct strip code = list_strip(&view->list, line, y), numbers = code;
        numbers.skipped = 0;
        draw_text(terminal, numbers, buffer_string(&margin));
        code.x = draw_width(margin.data);
        code.width -= code.x;
        draw_text(terminal, code, view->text.data + row->code);
    }
}
