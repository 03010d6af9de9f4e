#include "tui/listing_screen.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "tui/dialogs.h"
#include "tui/listing_moves.h"
#include "tui/printout.h"

static void search_again(struct screen *screen, int key)
{
    struct listing_screen *self = listing_screen_of(screen);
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
    struct listing_screen *self = listing_screen_of(screen);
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
    struct listing_screen *self = listing_screen_of(screen);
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
    struct listing_screen *self = listing_screen_of(screen);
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
    struct listing_screen *self = listing_screen_of(screen);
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
    return list_move(&listing_screen_of(screen)->view.list, key);
}

static void reload(struct screen *screen)
{
    listing_screen_load(listing_screen_of(screen),
                        listing_screen_of(screen)->view.listing->function);
}

static void release(struct screen *screen)
{
    struct listing_screen *self = listing_screen_of(screen);
    listing_view_release(&self->view);
    hot_functions_release(&self->menu_functions);
    vector_release(&self->history);
    free(self->search);
}

static const struct binding bindings[] = {
    {{'\n'}, "Enter", "Follow a call or jump; on a return, go back to the caller", listing_follow},
    {{KEY_ESCAPE, KEY_BACKSPACE}, "Esc", "Go back", listing_go_back},
    {{'H'}, "H", "Go to the hottest instruction", listing_go_to_hot_line},
    {{'\t', KEY_BTAB},
     "Tab Shift-Tab",
     "Go to the next hottest, or the one before",
     listing_go_to_hot_line},
    {{'<', '>'}, "< >", "List the next hotter or colder function", listing_step_function},
    {{'m'}, "m", "Choose a function", listing_open_function_menu},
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
    listing_screen_load(self, *function);
    listing_go_to_hot_line(&self->screen, 'H');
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
    struct listing_view *view = &listing_screen_of(*vector_last(&browser->screens))->view;
    if (!has_samples(view->listing))
        list_jump(&view->list, listing_view_line_at(view, place_address(place)));
}
