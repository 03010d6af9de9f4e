/* The table screen's actions that make the report anew: zooms, filters and orders. */
#include "base/number.h"
#include "base/text.h"
#include "tui/dialogs.h"
#include "tui/table_screen.h"

enum { WHOLE_COMMAND = -1, OTHER_KEYS = -1, TOGGLE_HIERARCHY = -2, TOGGLE_CHILDREN = -3 };

static struct report_options options_of(struct screen *screen)
{
    return table_screen_of(screen)->explorer->report->options;
}

static void arrange(struct screen *screen, struct report_options options)
{
    browser_show_activity(screen->browser, "Sorting…");
    struct error *error = explorer_arrange(table_screen_of(screen)->explorer, &options);
    browser_reload(screen->browser);
    browser_show_error(screen->browser, error);
}

static const char *keep_text(struct screen *screen, const char *text)
{
    return *text ? arena_string(&table_screen_of(screen)->explorer->texts, text) : NULL;
}

static void zoom_in(struct screen *screen, struct zoom zoom)
{
    vector_push(&table_screen_of(screen)->explorer->zooms, zoom);
    arrange(screen, options_of(screen));
}

/* False if there is no such zoom. */
static bool undo_zoom(struct screen *screen, const struct zoom *zoom)
{
    if (!zoom)
        return false;
    explorer_remove_zoom(table_screen_of(screen)->explorer, zoom);
    arrange(screen, options_of(screen));
    return true;
}

static void choose_thread(struct screen *screen, int64_t index)
{
    const struct thread_share *threads = table_screen_of(screen)->threads.items;
    zoom_in(screen, index == WHOLE_COMMAND ? (struct zoom){ZOOM_COMMAND, .comm = threads->zoom.comm}
                                           : threads[index].zoom);
}

void table_screen_zoom_to_thread(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    if (undo_zoom(screen, explorer_find_zoom(self->explorer, false)) || !table_screen_line(self))
        return;
    self->threads.count = 0;
    explorer_list_threads(self->explorer, table_screen_line(self)->row, &self->threads);
    if (self->threads.count == 1)
        choose_thread(screen, 0);
    if (self->threads.count <= 1)
        return;
    uint64_t whole = 0, period = 0;
    VECTOR_FOR_EACH (event, &self->outline.table->events)
        whole += event->period;
    const char *comm = self->threads.items->zoom.comm;
    bool is_one_command = true;
    VECTOR_FOR_EACH (thread, &self->threads) {
        period += thread->period;
        is_one_command &= text_equal(thread->zoom.comm, comm);
    }
    struct menu *menu = menu_open(screen, "Zoom to", choose_thread);
    if (is_one_command)
        menu_add(menu, WHOLE_COMMAND, "%6.2f%%  all %zu threads of %s", percent_of(period, whole),
                 self->threads.count, comm);
    VECTOR_FOR_EACH (thread, &self->threads)
        menu_add(menu, thread - self->threads.items, "%6.2f%%  %s (%d)",
                 percent_of(thread->period, whole), thread->zoom.comm, thread->zoom.id);
}

void table_screen_zoom_to_code(struct screen *screen, int key)
{
    struct table_screen *self = table_screen_of(screen);
    const struct zoom *zoom = explorer_find_zoom(self->explorer, true);
    const struct site *site = table_screen_site(self, false);
    if (key == 'k' && !(zoom && zoom->kind == ZOOM_KERNEL)) {
        if (zoom)
            explorer_remove_zoom(self->explorer, zoom);
        zoom_in(screen, (struct zoom){ZOOM_KERNEL});
    } else if (!undo_zoom(screen, zoom)) {
        if (site)
            zoom_in(screen, (struct zoom){ZOOM_BINARY, .object = site->location->object});
        else
            browser_say(screen->browser, "This line is not about one binary; o changes the order");
    }
}

static void set_filter(struct screen *screen, const char *text)
{
    struct report_options options = options_of(screen);
    options.symbol_filter = keep_text(screen, text);
    arrange(screen, options);
}

void table_screen_zoom_out(struct screen *screen, int key)
{
    const struct explorer *explorer = table_screen_of(screen)->explorer;
    if (explorer->zooms.count)
        undo_zoom(screen, vector_last(&explorer->zooms));
    else if (options_of(screen).symbol_filter)
        set_filter(screen, "");
    else
        browser_say(screen->browser, "There is nothing to go back to; q leaves");
}

void table_screen_ask_filter(struct screen *screen, int key)
{
    prompt_open(screen, "Show symbols with (nothing shows all)", set_filter);
}

static void set_limit(struct screen *screen, const char *text)
{
    AUTO_FREE char *number = text_copy_part(text, strcspn(text, "%"));
    double limit = 0;
    if (*text && (!number_parse_real(number, &limit) || limit < 0 || limit > 100)) {
        browser_say(screen->browser, "'%s' is not a percentage from 0 to 100", text);
        return;
    }
    table_screen_of(screen)->explorer->report->options.percent_limit = limit;
    browser_reload(screen->browser);
}

void table_screen_ask_limit(struct screen *screen, int key)
{
    prompt_open(screen, "Hide rows below this percentage", set_limit);
}

static void set_order(struct screen *screen, const char *keys)
{
    struct report_options options = options_of(screen);
    options.sort = keep_text(screen, keys);
    options.fields = NULL;
    table_screen_of(screen)->list.cursor = 0;
    arrange(screen, options);
}

static const char *const sample_orders[] = {"comm,dso,sym", "dso,sym", "sym",     "dso",     "comm",
                                            "pid",          "pid,sym", "srcfile", "srcline", NULL};
static const char *const branch_orders[] = {"comm,dso_from,symbol_from,symbol_to",
                                            "symbol_from,symbol_to",
                                            "symbol_from",
                                            "symbol_to",
                                            "dso_from,dso_to",
                                            NULL};

static const char *const *orders_of(struct screen *screen)
{
    return table_screen_of(screen)->explorer->report->mode == REPORT_BRANCHES ? branch_orders
                                                                              : sample_orders;
}

static void choose_order(struct screen *screen, int64_t choice)
{
    struct report_options options = options_of(screen);
    options.hierarchy ^= choice == TOGGLE_HIERARCHY;
    options.no_children ^= choice == TOGGLE_CHILDREN;
    if (choice == OTHER_KEYS) {
        prompt_open(screen, "Sort by (as --sort takes them)", set_order);
    } else if (choice >= 0) {
        set_order(screen, orders_of(screen)[choice]);
    } else {
        table_screen_of(screen)->list.cursor = 0;
        arrange(screen, options);
    }
}

void table_screen_ask_order(struct screen *screen, int key)
{
    const struct report *report = table_screen_of(screen)->explorer->report;
    struct menu *menu = menu_open(screen, "Order", choose_order);
    for (const char *const *keys = orders_of(screen); *keys; keys++) {
        menu_add(menu, keys - orders_of(screen), "%s", *keys);
        if (report->options.sort && text_equal(report->options.sort, *keys))
            menu_select_last(menu);
    }
    menu_add(menu, OTHER_KEYS, "Other keys…");
    menu_add(menu, TOGGLE_HIERARCHY, "%s",
             report->options.hierarchy ? "Keys side by side" : "Keys as a hierarchy");
    if (report->has_stacks && report->mode == REPORT_SAMPLES)
        menu_add(menu, TOGGLE_CHILDREN, "%s",
                 report->has_children ? "By Self alone" : "By Children, then Self");
}

void table_screen_toggle_option(struct screen *screen, int key)
{
    if (key == 'S') {
        choose_order(screen, TOGGLE_CHILDREN);
        return;
    }
    struct report_options options = options_of(screen);
    options.relative_percentages ^= key == 'F';
    options.shows_samples ^= key == 'n';
    arrange(screen, options);
}

void table_screen_sort_by_event(struct screen *screen, int key)
{
    const struct report_table *table = table_screen_of(screen)->outline.table;
    struct report_options options = options_of(screen);
    options.group_sort_index = (unsigned)(key - '0');
    if (table && options.group_sort_index < table->events.count)
        arrange(screen, options);
    else
        browser_say(screen->browser, "This table has no event %c; they count from 0", key);
}
