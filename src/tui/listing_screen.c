#include "tui/listing_screen.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "tui/dialogs.h"
#include "tui/listing_view.h"
#include "tui/printout.h"

/* Where a branch was followed from. */
struct visit {
    struct code_function function;
    uint32_t instruction;
    size_t top;
};

struct listing_screen {
    struct screen screen;
    struct listing_source *source;
    struct listing_view view;
    VECTOR(struct visit) history;
    struct hot_functions menu_functions;
    char *search;
};

static struct listing_screen *self_of(struct screen *screen)
{
    return (struct listing_screen *)screen;
}

static bool is_same_function(const struct code_function *a, const struct code_function *b)
{
    return a->object == b->object && a->start == b->start;
}

static void make_listing(struct listing_screen *self, struct code_function function)
{
    struct listing_source *source = self->source;
    if (source->explorer)
        source->context.counts = explorer_code_counts(source->explorer);
    listing_freep(&self->view.listing);
    self->view.listing = listing_new(&source->context, 0, &function);
    listing_view_format(&self->view, &source->text);
}

/* The cursor goes to the start of a function that was not shown already. */
static struct error *show_function(struct listing_screen *self,
                                   const struct code_function *function)
{
    if (self->view.listing && is_same_function(function, &self->view.listing->function))
        return NULL;
    TRY(listing_check(function));
    browser_show_activity(self->screen.browser, "Disassembling…");
    self->view.rows.count = 0;
    self->view.list = (struct list){.height = self->view.list.height};
    make_listing(self, *function);
    return NULL;
}

static void go_to_hot_line(struct screen *screen, int key)
{
    struct listing_view *view = &self_of(screen)->view;
    list_jump(&view->list, listing_view_hot_line(view, key == '\t' ? 1 : key == KEY_BTAB ? -1 : 0));
}

static void go_back(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    if (!self->history.count) {
        screen->is_closed = self->source->explorer;
        if (!screen->is_closed)
            browser_say(screen->browser, "There is nothing to go back to; q leaves");
        return;
    }
    struct visit visit = self->history.items[--self->history.count];
    if (browser_show_error(screen->browser, show_function(self, &visit.function)))
        return;
    self->view.list.cursor = listing_view_line_of(&self->view, visit.instruction);
    self->view.list.top = visit.top;
}

static void follow(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    struct listing_view *view = &self->view;
    const struct listing_row *row = listing_view_row(view);
    const struct listing_instruction *instruction = listing_view_instruction(view);
    struct visit here = {view->listing->function, row->instruction, view->list.top};
    struct listing_target target = instruction->target;
    if (row->kind == ROW_OF_SOURCE || instruction->kind == LISTING_PLAIN) {
        browser_say(screen->browser, "Enter follows a call or a jump, and this line is neither");
        return;
    }
    if (instruction->kind == LISTING_RETURN) {
        while (self->history.count &&
               is_same_function(&vector_last(&self->history)->function, &here.function))
            self->history.count--;
        go_back(screen, key);
        return;
    }
    if (instruction->flow.targets.count) {
        const struct branch_target *seen = &instruction->flow.targets.items[row->target];
        target = (struct listing_target){true, seen->name.address, .index = NO_INDEX};
        if (!code_function_at(seen->place, &target.function))
            target.function.object = NULL;
    }
    if (target.index == NO_INDEX && !target.function.object) {
        browser_say(screen->browser, "Where this goes is not known%s",
                    listing_has_target(instruction) ? "" : "; record with -b to see");
        return;
    }
    if (target.index == NO_INDEX &&
        browser_show_error(screen->browser, show_function(self, &target.function)))
        return;
    vector_push(&self->history, here);
    list_jump(&view->list,
              target.index != NO_INDEX
                  ? listing_view_line_of(view, target.index)
                  : listing_view_line_at(view, target.has_address ? target.address : 0));
}

static const struct hot_functions *list_functions(struct listing_screen *self)
{
    if (self->source->functions)
        return self->source->functions;
    hot_functions_release(&self->menu_functions);
    self->menu_functions = (struct hot_functions){0};
    hot_functions_collect(&self->menu_functions, self->source->context.counts, NULL);
    return &self->menu_functions;
}

static void choose_function(struct screen *screen, int64_t index)
{
    struct listing_screen *self = self_of(screen);
    const struct hot_functions *functions = self->source->functions ?: &self->menu_functions;
    if (browser_show_error(screen->browser,
                           show_function(self, &functions->list.items[index].function)))
        return;
    self->history.count = 0;
    go_to_hot_line(screen, 'H');
}

/* Passes over those whose code is not to be had. */
static void step_function(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    const struct hot_functions *functions = list_functions(self);
    int64_t count = (int64_t)functions->list.count, step = key == '>' ? 1 : -1, at = count - 1;
    while (at >= 0 &&
           !is_same_function(&functions->list.items[at].function, &self->view.listing->function))
        at--;
    for (at += step; at >= 0 && at < count; at += step) {
        CLEANUP(error_freep)
        struct error *error = listing_check(&functions->list.items[at].function);
        if (!error) {
            choose_function(screen, at);
            return;
        }
    }
    browser_say(screen->browser, "There is no %s function to list", step > 0 ? "colder" : "hotter");
}

static void open_function_menu(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    const struct hot_functions *functions = list_functions(self);
    struct menu *menu = menu_open(screen, "Functions", choose_function);
    CLEANUP(arena_release) struct arena names = {0};
    VECTOR_FOR_EACH (hot, &functions->list) {
        menu_add(menu, hot - functions->list.items, "%6.2f%%  %s  [%s]", hot->share,
                 code_function_name(&hot->function, &names),
                 object_short_name(hot->function.object));
        if (is_same_function(&hot->function, &self->view.listing->function))
            menu_select_last(menu);
    }
}

static void search_again(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    size_t line =
        self->search ? listing_view_search(&self->view, self->search, key == 'N') : SIZE_MAX;
    if (line != SIZE_MAX)
        list_jump(&self->view.list, line);
    else if (self->search)
        browser_say(screen->browser, "No line has '%s'", self->search);
    else
        browser_say(screen->browser, "Press / to say what to search for");
}

static void search(struct screen *screen, const char *text)
{
    struct listing_screen *self = self_of(screen);
    if (*text) {
        free(self->search);
        self->search = text_copy(text);
    }
    search_again(screen, 'n');
}

static void ask_search(struct screen *screen, int key)
{
    prompt_open(screen, "Search", search);
}

static void toggle(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    struct listing_text_options *text = &self->source->text;
    self->view.hides_arrows ^= key == 'j';
    text->shows_source ^= key == 's';
    text->uses_labels ^= key == 'o' || key == 'O' || key == 'f';
    text->shows_full_paths ^= key == 'l';
    text->shows_bytes ^= key == 'x';
    text->percent_type.is_global ^= key == 'p';
    text->percent_type.counts_samples ^= key == 'b';
    if (key == 't')
        text->numbers = text->numbers == SHOWS_PERCENT  ? SHOWS_PERIOD
                        : text->numbers == SHOWS_PERIOD ? SHOWS_SAMPLES
                                                        : SHOWS_PERCENT;
    if (key == 's' && !self->view.listing->lines.count)
        browser_say(screen->browser, "This code has no line information; build it with -g");
    listing_view_format(&self->view, text);
}

static void print(struct screen *screen, int key)
{
    struct listing_screen *self = self_of(screen);
    struct listing_text_options options = self->source->text;
    options.uses_color = false;
    CLEANUP(buffer_release) struct buffer text = {0};
    listing_write_text(self->view.listing, &options, &text);
    AUTO_FREE char *stem = text_format("%s.annotation", self->view.listing->name);
    printout_save(screen->browser, stem, false, &text);
}

static void draw_title(const struct listing_screen *self)
{
    const struct listing *listing = self->view.listing;
    struct percent_type type = self->source->text.percent_type;
    CLEANUP(buffer_release) struct buffer title = {0}, rest = {0};
    buffer_format(&rest, "  %s", object_short_name(listing->function.object));
    VECTOR_FOR_EACH (column, &listing->counts->columns) {
        struct code_weight total = listing->totals[column - listing->counts->columns.items];
        buffer_format(&rest, "  %" PRIu64 " samples, %.2f%% of %s", total.samples,
                      percent_of(total.period, column->total.period), column->name);
    }
    buffer_format(&rest, "  [%s %s]", type.is_global ? "global" : "local",
                  type.counts_samples ? "hits" : "period");
    int room = MAX(COLS - draw_width(buffer_string(&rest)), COLS / 2);
    draw_fit(&title, listing->name, MIN(room, draw_width(listing->name)));
    buffer_text(&title, rest.data);
    const struct terminal *terminal = &self->screen.browser->terminal;
    draw_line(terminal, 0, draw_bar_style(terminal), buffer_string(&title));
}

static void draw(struct screen *screen, struct buffer *status)
{
    struct listing_screen *self = self_of(screen);
    draw_title(self);
    listing_view_draw(&self->view, &screen->browser->terminal, 1);
    const struct listing_instruction *instruction = listing_view_instruction(&self->view);
    buffer_format(status, "0x%" PRIx64, instruction->address);
    if (instruction->line != NO_INDEX) {
        const struct listing_line *line = &self->view.listing->lines.items[instruction->line];
        buffer_format(status, " %s:%u", text_base_name(line->file), line->number);
    }
    buffer_text(status, "   ? help  Enter follow  Esc back  Tab next hottest  s source  / search");
}

static bool take_key(struct screen *screen, int key)
{
    return list_move(&self_of(screen)->view.list, key);
}

static void reload(struct screen *screen)
{
    make_listing(self_of(screen), self_of(screen)->view.listing->function);
}

static void release(struct screen *screen)
{
    struct listing_screen *self = self_of(screen);
    listing_view_release(&self->view);
    hot_functions_release(&self->menu_functions);
    vector_release(&self->history);
    free(self->search);
}

static const struct binding bindings[] = {
    {{'\n'}, "Enter", "Follow a call or jump; on a return, go back to the caller", follow},
    {{KEY_ESCAPE, KEY_BACKSPACE}, "Esc", "Go back", go_back},
    {{'H'}, "H", "Go to the hottest instruction", go_to_hot_line},
    {{'\t', KEY_BTAB},
     "Tab Shift-Tab",
     "Go to the next hottest, or the one before",
     go_to_hot_line},
    {{'<', '>'}, "< >", "List the next hotter or colder function", step_function},
    {{'m'}, "m", "Choose a function", open_function_menu},
    {{'/'}, "/", "Search", ask_search},
    {{'n', 'N'}, "n N", "Search again, forwards or backwards", search_again},
    {{'s'}, "s", "Show or hide the source", toggle},
    {{'l'}, "l", "Show or hide source files' directories", toggle},
    {{'j'}, "j", "Show or hide jump arrows", toggle},
    {{'o', 'O', 'f'}, "o", "Show every address, or only jump targets' offsets", toggle},
    {{'x'}, "x", "Show or hide encodings", toggle},
    {{'t'}, "t", "Show percentages, periods or samples", toggle},
    {{'p'}, "p", "Percentages of the function (local) or of everything (global)", toggle},
    {{'b'}, "b", "Percentages of periods or of samples (hits)", toggle},
    {{'P'}, "P", "Save to FUNCTION.annotation", print},
    {{'q'}, "q", "Close the listing", screen_close},
    {{0}},
};

struct error *listing_screen_open(struct browser *browser, struct listing_source *source,
                                  const struct code_function *function)
{
    static const struct screen_type type = {
        "Keys of a listing", bindings, false, draw, take_key, reload, release};
    TRY(listing_check(function));
    if (!source->context.disassembler)
        TRY(disassembler_new(&(struct disassembler_options){1, source->intel_syntax},
                             &source->context.disassembler));
    struct listing_screen *self = NEW(struct listing_screen);
    browser_push(browser, &self->screen, &type);
    self->source = source;
    source->text.uses_color = true;
    browser_show_activity(browser, "Disassembling…");
    make_listing(self, *function);
    go_to_hot_line(&self->screen, 'H');
    return NULL;
}

static bool has_samples(const struct listing *listing)
{
    for (size_t i = 0; i < listing->counts->columns.count; i++) {
        if (listing->totals[i].samples)
            return true;
    }
    return false;
}

void listing_screen_open_site(struct browser *browser, struct listing_source *source, uint32_t site)
{
    const struct location_key *location =
        source->explorer->report->names->sites.items[site].location;
    struct place place = {location->object, location->offset - location->is_return_address};
    struct code_function function;
    if (!code_function_at(place, &function)) {
        browser_say(browser, "No symbol or unwind table says which function this code is in");
        return;
    }
    if (browser_show_error(browser, listing_screen_open(browser, source, &function)))
        return;
    /* A function that was only ever a caller has no hot line, but it has a call. */
    struct listing_view *view = &self_of(*vector_last(&browser->screens))->view;
    if (!has_samples(view->listing))
        list_jump(&view->list, listing_view_line_at(view, place_address(place)));
}
