/* The table screen's keys. */
#include "tui/table_screen.h"

#include "base/number.h"
#include "tui/dialogs.h"
#include "tui/flame_screen.h"

static enum row_calls calls_wanted(const struct table_screen *self)
{
    const struct report *report = self->explorer->report;
    if (self->is_inverted != (report->call_order == CALL_ORDER_CALLEE))
        return ROW_CALLERS;
    return report->has_children ? ROW_CALLEES : ROW_CALLEES_AND_OWN_PATHS;
}

/* Where the cursor was: its line, and the row at the top level that this belongs to. */
struct bookmark {
    uint64_t line, top_row;
    size_t below_top;
};

static struct bookmark bookmark_make(const struct table_screen *self)
{
    const struct outline *outline = &self->outline;
    if (!self->list.cursor || !outline->lines.count)
        return (struct bookmark){0};
    return (struct bookmark){table_screen_line(self)->key,
                             outline->lines.items[outline_top_of(outline, self->list.cursor)].key,
                             self->list.cursor - MIN(self->list.top, self->list.cursor)};
}

static void return_to(struct table_screen *self, struct bookmark bookmark)
{
    size_t line = bookmark.line ? outline_find(&self->outline, bookmark.line) : 0;
    if (line == SIZE_MAX)
        line = outline_find(&self->outline, bookmark.top_row);
    self->list.count = self->outline.lines.count;
    self->list.cursor = line == SIZE_MAX ? 0 : line;
    self->list.top = self->list.cursor - MIN(bookmark.below_top, self->list.cursor);
}

static void reload(struct screen *screen)
{
    struct table_screen *self = table_screen_of(screen);
    struct bookmark bookmark = bookmark_make(self);
    outline_load(&self->outline, self->explorer->report, explorer_table(self->explorer),
                 calls_wanted(self));
    return_to(self, bookmark);
}

static void fold(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    struct outline *outline = &self->outline;
    const struct outline_line *line = table_screen_line(self);
    if (!line)
        return;
    const struct report *report = self->explorer->report;
    if (!report->has_call_graphs && !report->options.hierarchy) {
        browser_say(screen->browser, "There are no call trees; %s",
                    report->has_stacks ? "leave out -g none" : "record with -g");
        return;
    }
    struct bookmark bookmark = bookmark_make(self);
    size_t at = self->list.cursor;
    if (key == 'E') {
        browser_show_activity(screen->browser, "Unfolding…");
        outline_open_all(outline);
    } else if (key == 'C') {
        outline_close_all(outline);
    } else if (key == 'c') {
        outline_set_open(outline, outline_top_of(outline, at), false);
    } else if (key == 'e' && line->fold != FOLD_OPEN) {
        outline_open_below(outline, at);
    } else if (key != '-' && line->fold == FOLD_CLOSED) {
        const struct report_sums *sums = line->row->sums;
        if (outline->calls == ROW_CALLEES && !line->node && !line->row->child_count &&
            sums->self.count == sums->children.count)
            browser_say(screen->browser, "Its samples are all its own; v shows its callers");
        outline_set_open(outline, at, true);
    } else if (line->fold == FOLD_OPEN || key == '-') {
        /* A line that is not open itself closes the one that it is in. */
        uint16_t depth = line->depth + (line->fold == FOLD_OPEN || line->goes_on);
        while (at && (outline->lines.items[at].fold != FOLD_OPEN ||
                      outline->lines.items[at].depth >= depth))
            at--;
        if (!depth)
            return;
        bookmark.line = outline->lines.items[at].key;
        bookmark.below_top = at - MIN(self->list.top, at);
        outline_set_open(outline, at, false);
    }
    return_to(self, bookmark);
}

/* The column of a row's own level or above that says which function, or at least which binary. */
static const struct report_column *find_code_column(const struct report_table *table,
                                                    const struct report_row *row,
                                                    bool needs_function)
{
    LAYOUT_FOR_EACH (column, &table->layout) {
        if (!column->key || !row->cells[column->cell])
            continue;
        __typeof__(column->key->describe) describe = column->key->describe;
        if (describe == key_describe_symbol || describe == key_describe_offset ||
            describe == key_describe_line || (!needs_function && describe == key_describe_binary))
            return column;
    }
    return NULL;
}

const struct site *table_screen_site(const struct table_screen *self, bool needs_function)
{
    const struct outline_line *line = table_screen_line(self);
    if (!line)
        return NULL;
    const struct site *sites = self->explorer->report->names->sites.items;
    if (line->node)
        return &sites[line->node->site];
    const struct report_column *column =
        find_code_column(self->outline.table, line->row, needs_function);
    if (!column)
        return NULL;
    return &sites[column->key->scope == KEY_OF_ENTRY ? line->row->source_site : line->row->site];
}

static void annotate(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    const struct site *site = table_screen_site(self, true);
    if (site && key == 'A')
        site =
            &self->explorer->report->names->sites.items[outline_site_of(table_screen_line(self))];
    if (site)
        listing_screen_open_site(screen->browser, self->options.source,
                                 (uint32_t)(site - self->explorer->report->names->sites.items));
    else
        browser_say(screen->browser, "This line is not about one function; o changes the order");
}

static void open_flame_graph(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    browser_show_activity(screen->browser, "Drawing…");
    flame_screen_open(screen->browser, self->options.source);
    if (!(self->explorer->report->profile->options.fields & PROFILE_STACK))
        browser_say(screen->browser, "Without stacks there is one level; record with -g");
}

static void switch_event(struct screen *screen, int key)
{
    struct explorer *explorer = table_screen_of(screen)->explorer;
    size_t count = explorer->report->tables.count;
    if (count < 2) {
        browser_say(screen->browser, "There is no other event");
        return;
    }
    explorer->table = (explorer->table + (key == '\t' ? 1 : count - 1)) % count;
    explorer_forget(explorer);
    reload(screen);
}

static void toggle(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    self->hides_headings ^= key == 'H';
    self->shows_binaries ^= key == 'V';
    self->is_inverted ^= key == 'v';
    if (key == 'v')
        reload(screen);
}

static void control_live(struct screen *screen, int key)
{
    struct live_controls *live = table_screen_of(screen)->options.live;
    if (!live)
        browser_say(screen->browser, "That key is for perch top");
    else
        *(key == 'f' ? &live->is_frozen : &live->forgets) ^= true;
}

static void show_information(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    CLEANUP(buffer_release) struct buffer text = {0};
    self->options.describe(&text, self->explorer->report);
    pager_open(screen->browser, "About the recording", buffer_string(&text));
}

static void press_chosen_key(struct screen *screen, int64_t key)
{
    screen_press(screen, (int)key);
}

static void open_menu(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    const struct report *report = self->explorer->report;
    const struct site *function = table_screen_site(self, true),
                      *code = table_screen_site(self, false);
    struct menu *menu = menu_open(screen, "Actions", press_chosen_key);
    if (function)
        menu_add(menu, 'a', "a  Annotate %s",
                 function->symbol ? symbol_name(function->symbol) : "this code");
    if (function && report->mode == REPORT_BRANCHES)
        menu_add(menu, 'A', "A  Annotate the branch's target");
    menu_add(menu, 't', "t  Zoom %s",
             explorer_find_zoom(self->explorer, false) ? "out of the thread" : "to a thread");
    if (explorer_find_zoom(self->explorer, true))
        menu_add(menu, 'd', "d  Zoom out of the binary");
    else if (code && code->location->object)
        menu_add(menu, 'd', "d  Zoom to %s", object_short_name(code->location->object));
    if (report->has_call_graphs)
        menu_add(menu, 'v', "v  Show %s",
                 self->outline.calls == ROW_CALLERS ? "callees" : "callers");
    menu_add(menu, 'g', "g  Flame graph");
    menu_add(menu, 'o', "o  Change the order");
    menu_add(menu, 'i', "i  About the recording");
    menu_add(menu, 'Q', "q  Leave");
}

static void enter(struct screen *screen, int key)
{
    const struct outline_line *line = table_screen_line(table_screen_of(screen));
    if (line && line->fold != FOLD_NONE)
        fold(screen, '+');
    else
        open_menu(screen, key);
}

static bool take_key(struct screen *screen, int key)
{
    if (key < '0' || key > '9')
        return list_move(&table_screen_of(screen)->list, key);
    table_screen_sort_by_event(screen, key);
    return true;
}

static void release(struct screen *screen)
{
    struct table_screen *self = table_screen_of(screen);
    outline_release(&self->outline);
    vector_release(&self->threads);
}

static const struct binding bindings[] = {
    {{'\n'}, "Enter", "Unfold or fold the line; if it does not fold, show the menu", enter},
    {{'+', '-'}, "+ -", "Unfold or fold one level", fold},
    {{'e', 'c'}, "e c", "Unfold all under the line; fold the whole row", fold},
    {{'E', 'C'}, "E C", "Unfold or fold every row", fold},
    {{'v'}, "v", "Switch between callers and callees", toggle},
    {{'a', 'A'}, "a A", "Annotate the function; annotate a branch's target", annotate},
    {{'g'}, "g", "Show a flame graph", open_flame_graph},
    {{'/'}, "/", "Show only symbols with some text in their names", table_screen_ask_filter},
    {{'t'}, "t", "Zoom to a thread, or out again", table_screen_zoom_to_thread},
    {{'d', 'k'},
     "d k",
     "Zoom to the binary or the kernel, or out again",
     table_screen_zoom_to_code},
    {{KEY_ESCAPE, KEY_BACKSPACE}, "Esc", "Zoom out, or end the filter", table_screen_zoom_out},
    {{'\t', KEY_BTAB}, "Tab Shift-Tab", "Switch event", switch_event},
    {{'o'}, "o", "Change the sort order", table_screen_ask_order},
    {{'S'}, "S", "Sort by Self alone, or by Children", table_screen_toggle_option},
    {{'0'}, "0-9", "Sort by that event of a group", table_screen_sort_by_event},
    {{'F'}, "F", "Percentages of everything, or of the zoom", table_screen_toggle_option},
    {{'L'}, "L", "Hide rows below a percentage", table_screen_ask_limit},
    {{'n'}, "n", "Show or hide the numbers of samples", table_screen_toggle_option},
    {{'V', 'H'}, "V H", "Show or hide binaries in call trees; headings", toggle},
    {{'f', 'z'}, "f z", "In top: freeze; show only the newest samples", control_live},
    {{'i'}, "i", "Show the recording's quality and header", show_information},
    {{'m'}, "m", "Show the menu", open_menu},
    {{'P'}, "P", "Save the lines to perf.hist.N", table_screen_print},
    {{'q'}, "q", "Leave", screen_close},
    {{0}},
};

void table_screen_open(struct browser *browser, const struct table_screen_options *options)
{
    static const struct screen_type type = {
        "Keys of the table", bindings, false, table_screen_draw, take_key, reload, release};
    struct table_screen *self = NEW(struct table_screen);
    browser_push(browser, &self->screen, &type);
    self->options = *options;
    self->explorer = options->source->explorer;
    reload(&self->screen);
}
