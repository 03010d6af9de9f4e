#include "tui/listing_moves.h"

#include "tui/dialogs.h"

static bool is_same_function(const struct code_function *a, const struct code_function *b)
{
    return a->object == b->object && a->start == b->start;
}

void listing_screen_load(struct listing_screen *self, struct code_function function)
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
    listing_screen_load(self, *function);
    return NULL;
}

void listing_go_to_hot_line(struct screen *screen, int key)
{
    struct listing_view *view = &listing_screen_of(screen)->view;
    list_jump(&view->list, listing_view_hot_line(view, key == '\t' ? 1 : key == KEY_BTAB ? -1 : 0));
}

void listing_go_back(struct screen *screen, int key)
{
    struct listing_screen *self = listing_screen_of(screen);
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

void listing_follow(struct screen *screen, int key)
{
    struct listing_screen *self = listing_screen_of(screen);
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
        listing_go_back(screen, key);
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
    struct listing_screen *self = listing_screen_of(screen);
    const struct hot_functions *functions = self->source->functions ?: &self->menu_functions;
    if (browser_show_error(screen->browser,
                           show_function(self, &functions->list.items[index].function)))
        return;
    self->history.count = 0;
    listing_go_to_hot_line(screen, 'H');
}

/* Passes over those whose code is not to be had. */
void listing_step_function(struct screen *screen, int key)
{
    struct listing_screen *self = listing_screen_of(screen);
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

void listing_open_function_menu(struct screen *screen, int key)
{
    struct listing_screen *self = listing_screen_of(screen);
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
