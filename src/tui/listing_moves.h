/* A listing screen's state, and the keys that take it to another instruction or function. */
#pragma once

#include "tui/listing_screen.h"
#include "tui/listing_view.h"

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

static inline struct listing_screen *listing_screen_of(struct screen *screen)
{
    return (struct listing_screen *)screen;
}

void listing_screen_load(struct listing_screen *self, struct code_function function);

void listing_go_to_hot_line(struct screen *screen, int key);
void listing_go_back(struct screen *screen, int key);
void listing_follow(struct screen *screen, int key);
void listing_step_function(struct screen *screen, int key);
void listing_open_function_menu(struct screen *screen, int key);
