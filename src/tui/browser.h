/*
 * The terminal browser is a stack of screens, of which the top one gets the keys. Nothing in it
 * waits except browser_run, so a live profile can go on counting between keys.
 */
#pragma once

#include "base/vector.h"
#include "tui/list.h"

struct screen;

/* What a key does, and its line in the help. */
struct binding {
    int keys[3];
    const char *label, *help; /* NULL for a key that another's line covers */
    void (*act)(struct screen *screen, int key);
};

struct screen_type {
    const char *name;
    const struct binding *bindings; /* ends with a zeroed one */
    bool is_dialog;                 /* it is drawn over the screen below */
    /* All but the last line, which is the browser's. Appends what to say there. */
    void (*draw)(struct screen *screen, struct buffer *status);
    /* Optional: for keys without a binding. Returns whether it took the key. */
    bool (*take_key)(struct screen *screen, int key);
    void (*reload)(struct screen *screen);  /* optional: the profile has changed */
    void (*release)(struct screen *screen); /* all but the screen's own memory */
};

/* The first member of each kind of screen. */
struct screen {
    const struct screen_type *type;
    struct browser *browser;
    bool is_closed;
};

struct browser {
    struct terminal terminal;
    VECTOR(struct screen *) screens;
    char *message; /* it replaces the status until the next key */
};

/* Takes over the terminal. */
struct error *browser_open(struct browser *browser);

/* Gives the terminal back. It may be called twice, or on a zeroed browser. */
void browser_close(struct browser *browser);

/* Takes over a screen from NEW. */
void browser_push(struct browser *browser, struct screen *screen, const struct screen_type *type);

/* Handles keys until the last screen is closed. */
void browser_run(struct browser *browser);

/* Handles the keys that have come. False once the last screen is closed. */
bool browser_poll(struct browser *browser);

void browser_draw(struct browser *browser);
void browser_reload(struct browser *browser);

PRINTF_LIKE(2) void browser_say(struct browser *browser, const char *format, ...);

/* Says at once what is about to take a while. */
void browser_show_activity(struct browser *browser, const char *activity);

/* Shows and frees the error. Returns whether there was one. */
bool browser_show_error(struct browser *browser, struct error *error);

void screen_press(struct screen *screen, int key);

/* An action for bindings. */
void screen_close(struct screen *screen, int key);
