#include "tui/browser.h"

#include "base/text.h"
#include "tui/dialogs.h"

enum { LABEL_WIDTH = 16 };

void browser_show_activity(struct browser *browser, const char *activity)
{
    draw_line(&browser->terminal, LINES - 1, draw_bar_style(&browser->terminal), activity);
    refresh();
}

struct error *browser_open(struct browser *browser)
{
    return terminal_open(&browser->terminal);
}

static void drop_closed_screens(struct browser *browser)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (screen, &browser->screens) {
        if ((*screen)->is_closed) {
            (*screen)->type->release(*screen);
            free(*screen);
        } else {
            browser->screens.items[kept++] = *screen;
        }
    }
    browser->screens.count = kept;
}

static void close_all_screens(struct browser *browser)
{
    VECTOR_FOR_EACH (screen, &browser->screens)
        (*screen)->is_closed = true;
}

void browser_close(struct browser *browser)
{
    terminal_close(&browser->terminal);
    close_all_screens(browser);
    drop_closed_screens(browser);
    vector_release(&browser->screens);
    free(TAKE(browser->message));
}

void browser_push(struct browser *browser, struct screen *screen, const struct screen_type *type)
{
    *screen = (struct screen){type, browser};
    vector_push(&browser->screens, screen);
}

void screen_close(struct screen *screen, int key)
{
    screen->is_closed = true;
}

void browser_say(struct browser *browser, const char *format, ...)
{
    free(browser->message);
    browser->message = TEXT_FORMAT_ARGUMENTS(format);
}

bool browser_show_error(struct browser *browser, struct error *error)
{
    if (!error)
        return false;
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_printable_text(&text, error->message);
    pager_open(browser, "Cannot do that", buffer_string(&text));
    error_free(error);
    return true;
}

void browser_draw(struct browser *browser)
{
    if (!browser->screens.count)
        return;
    size_t first = browser->screens.count - 1;
    while (first && browser->screens.items[first]->type->is_dialog)
        first--;
    CLEANUP(buffer_release) struct buffer status = {0};
    erase();
    for (size_t i = first; i < browser->screens.count; i++) {
        status.size = 0;
        browser->screens.items[i]->type->draw(browser->screens.items[i], &status);
    }
    browser_show_activity(browser, browser->message ?: buffer_string(&status));
}

void browser_reload(struct browser *browser)
{
    for (size_t i = 0; i < browser->screens.count; i++) {
        struct screen *screen = browser->screens.items[i];
        if (screen->type->reload)
            screen->type->reload(screen);
    }
}

static void show_help(struct screen *screen)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    for (const struct binding *binding = screen->type->bindings; binding->act; binding++) {
        if (binding->label)
            buffer_format(&text, "%-*s%s\n", LABEL_WIDTH, binding->label, binding->help);
    }
    buffer_format(&text, "%-*s%s\n", LABEL_WIDTH, "Arrows",
                  "Move; also PgUp, PgDn, Space, Home and End");
    buffer_format(&text, "%-*s%s\n", LABEL_WIDTH, "Q Ctrl-C", "Leave perch");
    pager_open(screen->browser, screen->type->name, buffer_string(&text));
}

static const struct binding *find_binding(const struct screen *screen, int key)
{
    for (const struct binding *binding = screen->type->bindings; binding->act; binding++) {
        for (size_t i = 0; i < ARRAY_COUNT(binding->keys) && binding->keys[i]; i++) {
            if (binding->keys[i] == key)
                return binding;
        }
    }
    return NULL;
}

void screen_press(struct screen *screen, int key)
{
    const struct binding *binding = find_binding(screen, key);
    if (!binding && screen->type->take_key && screen->type->take_key(screen, key))
        return;
    if (binding)
        binding->act(screen, key);
    else if (key == 'Q')
        close_all_screens(screen->browser);
    else if (screen->type->is_dialog)
        return;
    else if (key == '?' || key == 'h' || key == KEY_F(1))
        show_help(screen);
    else
        browser_say(screen->browser, "That key does nothing here; ? lists those that do");
}

/* Keys that have piled up are all handled before the screen is drawn. */
static void handle_keys(struct browser *browser, bool waits)
{
    bool has_changed = false;
    for (int key; browser->screens.count &&
                  (key = terminal_read_key(&browser->terminal, waits && !has_changed)) != KEY_NONE;
         has_changed = true) {
        if (key == KEY_HANG_UP) {
            close_all_screens(browser);
        } else if (key == KEY_RESIZE || key == KEY_CONTROL_L) {
            clearok(curscr, true);
        } else {
            free(TAKE(browser->message));
            screen_press(*vector_last(&browser->screens), key);
        }
        drop_closed_screens(browser);
    }
    if (has_changed)
        browser_draw(browser);
}

bool browser_poll(struct browser *browser)
{
    handle_keys(browser, false);
    return browser->screens.count;
}

void browser_run(struct browser *browser)
{
    browser_draw(browser);
    while (browser->screens.count)
        handle_keys(browser, true);
}
