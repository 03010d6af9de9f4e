#include "tui/flame_screen.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "tui/dialogs.h"
#include "view/browse/flame.h"

enum { USER_SHADES, KERNEL_SHADES, INLINED_SHADES };
enum { TITLE_LINES = 1, FOOT_LINES = 2, LEVELS_ABOVE_ZOOM = 2 };

/* Where a node is on the screen. They are in order of depth, then from left to right. */
struct flame_box {
    uint32_t node;
    size_t depth;
    int x, width;
    uint64_t start; /* the period to its left */
};

struct flame_screen {
    struct screen screen;
    struct listing_source *source;
    struct flame flame;
    VECTOR(struct flame_box) frames;
    size_t selected;            /* a frame */
    flame_trail trail;          /* to it */
    VECTOR(size_t) zoom_depths; /* of the zooms before this one */
    struct list levels;
    char *search;
};

static struct flame_screen *self_of(struct screen *screen)
{
    return (struct flame_screen *)screen;
}

static const struct call_node *node_of(const struct flame_screen *self, size_t frame)
{
    return &self->flame.tree.nodes.items[self->frames.items[frame].node];
}

static void select_frame(struct flame_screen *self, size_t frame)
{
    self->selected = frame;
    flame_trail_to(&self->flame, self->frames.items[frame].node, &self->trail);
}

/* Frames narrower than a cell are left out, and the selection falls back to one that is not. */
static void lay_out(struct flame_screen *self)
{
    const struct call_node *nodes = self->flame.tree.nodes.items;
    double scale = nodes->total.period ? COLS / (double)nodes->total.period : 0;
    self->frames.count = self->selected = 0;
    vector_push(&self->frames, (struct flame_box){.width = COLS});
    uint32_t wanted = flame_follow(&self->flame, &self->trail);
    AUTO_FREE bool *is_on_trail = NEW_ARRAY(bool, self->flame.tree.nodes.count);
    for (; wanted; wanted = nodes[wanted].parent)
        is_on_trail[wanted] = true;
    for (size_t i = 0; i < self->frames.count; i++) {
        struct flame_box parent = self->frames.items[i];
        if (is_on_trail[parent.node])
            self->selected = i;
        uint32_t first = nodes[parent.node].first_child;
        for (uint32_t child = first; child < first + nodes[parent.node].child_count; child++) {
            uint64_t start = parent.start, period = nodes[child].total.period;
            parent.start += period;
            int x = (int)((double)start * scale + 0.5);
            int width = (int)((double)parent.start * scale + 0.5) - x;
            if (width && (double)period * scale >= 0.5)
                vector_push(&self->frames,
                            (struct flame_box){child, parent.depth + 1, x, width, start});
        }
    }
}

static void reload(struct screen *screen)
{
    struct flame_screen *self = self_of(screen);
    flame_build(&self->flame, self->source->explorer);
    if (!self->flame.zoom.count)
        self->zoom_depths.count = 0;
    lay_out(self);
}

static attr_t style_of(const struct flame_screen *self, size_t index)
{
    const struct flame_box *frame = &self->frames.items[index];
    bool has_color = self->screen.browser->terminal.has_color;
    if (index == self->selected)
        return A_REVERSE | A_BOLD;
    if (flame_matches(&self->flame, frame->node, self->search))
        return has_color ? COLOR_PAIR(PAIR_MATCH) | A_BOLD : A_BOLD | A_UNDERLINE;
    if (!has_color || !frame->node || frame->depth < self->flame.zoom.count)
        return has_color ? A_DIM : A_NORMAL;
    uint32_t site = node_of(self, index)->site;
    const struct function *function = names_function_at(self->flame.names, site);
    bool is_kernel = self->flame.names->sites.items[site].location->cpu_mode == CPU_MODE_KERNEL;
    int kind = is_kernel ? KERNEL_SHADES : function->is_inlined ? INLINED_SHADES : USER_SHADES;
    int shade = (int)((function->name ? hash_text(function->name) : 0) % FRAME_SHADES);
    return COLOR_PAIR(PAIR_FIRST_FRAME + kind * FRAME_SHADES + shade);
}

static void put_name(struct buffer *out, const struct flame_screen *self, size_t frame)
{
    if (frame)
        function_format(out, names_function_at(self->flame.names, node_of(self, frame)->site));
    else
        buffer_text(out, "all");
}

static void draw_frames(struct flame_screen *self)
{
    struct list *levels = &self->levels;
    levels->count = vector_last(&self->frames)->depth + 1;
    levels->cursor = self->frames.items[self->selected].depth;
    size_t end = list_settle(levels, LINES - TITLE_LINES - FOOT_LINES);
    CLEANUP(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < self->frames.count; i++) {
        const struct flame_box *frame = &self->frames.items[i];
        if (frame->depth < levels->top || frame->depth >= end)
            continue;
        text.size = 0;
        buffer_text(&text, "│");
        put_name(&text, self, i);
        struct strip strip = {TITLE_LINES + (int)(frame->depth - levels->top), frame->x,
                              frame->width, style_of(self, i)};
        draw_text(&self->screen.browser->terminal, strip, buffer_string(&text));
    }
}

static void draw_details(const struct flame_screen *self)
{
    const struct flame *flame = &self->flame;
    const struct call_node *node = node_of(self, self->selected);
    CLEANUP(buffer_release) struct buffer text = {0};
    bool is_above_zoom = self->frames.items[self->selected].depth < flame->zoom.count;
    if (!is_above_zoom)
        buffer_format(&text, "%.2f%% (%" PRIu64 " samples)  ",
                      percent_of(node->total.period, flame->whole_period), node->total.count);
    if (!is_above_zoom && self->selected && !flame->is_inverted)
        buffer_format(&text, "self %.2f%%  ", percent_of(node->self.period, flame->whole_period));
    put_name(&text, self, self->selected);
    const struct object *object =
        self->selected ? names_function_at(flame->names, node->site)->object : NULL;
    if (object)
        buffer_format(&text, "  in %s", object_short_name(object));
    draw_line(&self->screen.browser->terminal, LINES - FOOT_LINES, A_BOLD, buffer_string(&text));
}

static void draw(struct screen *screen, struct buffer *status)
{
    struct flame_screen *self = self_of(screen);
    const struct flame *flame = &self->flame;
    const struct terminal *terminal = &screen->browser->terminal;
    const struct report_table *table = explorer_table(self->source->explorer);
    CLEANUP(buffer_release) struct buffer title = {0};
    buffer_format(&title, "%s graph of '%s'", flame->is_inverted ? "Inverted flame" : "Flame",
                  table ? table->events.items[0].name : "");
    explorer_describe(self->source->explorer, &title);
    if (flame->zoom.count)
        buffer_format(&title, ", zoomed to %.2f%%",
                      percent_of(flame->tree.nodes.items->total.period, flame->whole_period));
    if (self->search)
        buffer_format(
            &title, ", '%s' in %.2f%%", self->search,
            percent_of(flame_matching_period(flame, 0, self->search), flame->whole_period));
    draw_line(terminal, 0, draw_bar_style(terminal), buffer_string(&title));
    lay_out(self);
    draw_frames(self);
    draw_details(self);
    buffer_text(status, "? help  Enter zoom  Esc back  a annotate  v invert  / search  q table");
}

/* The first frame whose node has this index or a later one; the frames' count if there is none. */
static size_t frame_from(const struct flame_screen *self, uint32_t node)
{
    return PARTITION_POINT(at, self->frames.count, self->frames.items[at].node < node);
}

static size_t neighbour(const struct flame_screen *self, size_t from, int key)
{
    const struct call_node *node = node_of(self, from);
    if (key == KEY_UP)
        return frame_from(self, node->parent);
    size_t to = key == KEY_DOWN ? frame_from(self, node->first_child)
                                : (key == KEY_LEFT ? from - 1 : from + 1);
    if (to >= self->frames.count)
        return from;
    if (key == KEY_DOWN)
        return to && node_of(self, to)->parent == self->frames.items[from].node ? to : from;
    return self->frames.items[to].depth == self->frames.items[from].depth ? to : from;
}

static bool take_key(struct screen *screen, int key)
{
    struct flame_screen *self = self_of(screen);
    bool goes_up = key == KEY_PPAGE || key == KEY_HOME;
    bool goes_down = key == KEY_NPAGE || key == ' ' || key == KEY_END;
    if (!goes_up && !goes_down && key != KEY_UP && key != KEY_DOWN && key != KEY_LEFT &&
        key != KEY_RIGHT)
        return false;
    int steps = key == KEY_HOME || key == KEY_END ? PATH_MOST_SITES
                : goes_up || goes_down            ? self->levels.height
                                                  : 1;
    size_t frame = self->selected;
    while (steps--)
        frame = neighbour(self, frame, goes_up ? KEY_UP : goes_down ? KEY_DOWN : key);
    select_frame(self, frame);
    return true;
}

static void show_zoom(struct flame_screen *self)
{
    size_t depth = self->flame.zoom.count;
    self->levels.top = depth - MIN(depth, (size_t)LEVELS_ABOVE_ZOOM);
    reload(&self->screen);
}

static void zoom_in(struct screen *screen, int key)
{
    struct flame_screen *self = self_of(screen);
    size_t before = self->flame.zoom.count;
    flame_trail_to(&self->flame, self->frames.items[self->selected].node, &self->flame.zoom);
    size_t depth = self->flame.zoom.count;
    while (self->zoom_depths.count && *vector_last(&self->zoom_depths) >= depth)
        self->zoom_depths.count--;
    if (before < depth)
        vector_push(&self->zoom_depths, before);
    show_zoom(self);
}

static void go_back(struct screen *screen, int key)
{
    struct flame_screen *self = self_of(screen);
    if (self->flame.zoom.count) {
        self->flame.zoom.count =
            self->zoom_depths.count ? self->zoom_depths.items[--self->zoom_depths.count] : 0;
        show_zoom(self);
    } else if (self->search) {
        free(TAKE(self->search));
    } else {
        screen->is_closed = true;
    }
}

static void invert(struct screen *screen, int key)
{
    struct flame_screen *self = self_of(screen);
    self->flame.is_inverted ^= true;
    self->flame.zoom.count = self->trail.count = 0;
    show_zoom(self);
}

static void search_again(struct screen *screen, int key)
{
    struct flame_screen *self = self_of(screen);
    size_t count = self->frames.count;
    for (size_t i = 1; i <= count; i++) {
        size_t frame = (self->selected + (key == 'N' ? count - i : i)) % count;
        if (flame_matches(&self->flame, self->frames.items[frame].node, self->search)) {
            select_frame(self, frame);
            return;
        }
    }
    browser_say(screen->browser, "No frame that is wide enough to draw matches");
}

static void search(struct screen *screen, const char *text)
{
    struct flame_screen *self = self_of(screen);
    free(self->search);
    self->search = *text ? text_copy(text) : NULL;
    if (self->search)
        search_again(screen, 'n');
}

static void ask_search(struct screen *screen, int key)
{
    prompt_open(screen, "Mark functions with", search);
}

static void annotate(struct screen *screen, int key)
{
    struct flame_screen *self = self_of(screen);
    if (self->selected)
        listing_screen_open_site(screen->browser, self->source,
                                 node_of(self, self->selected)->site);
    else
        browser_say(screen->browser, "Move down to a function first");
}

static void release(struct screen *screen)
{
    struct flame_screen *self = self_of(screen);
    flame_release(&self->flame);
    vector_release(&self->frames);
    vector_release(&self->trail);
    vector_release(&self->zoom_depths);
    free(self->search);
}

static const struct binding bindings[] = {
    {{'\n'}, "Enter", "Zoom to the frame", zoom_in},
    {{KEY_ESCAPE, KEY_BACKSPACE}, "Esc", "Zoom out, end the search, or go back", go_back},
    {{'a'}, "a", "Annotate the function", annotate},
    {{'v'}, "v", "Invert: start from the functions that were running", invert},
    {{'/'}, "/", "Mark the functions with some text in their names", ask_search},
    {{'n', 'N'}, "n N", "Go to the next or the previous marked frame", search_again},
    {{'q', 'g'}, "q g", "Go back to the table", screen_close},
    {{0}},
};

void flame_screen_open(struct browser *browser, struct listing_source *source)
{
    static const struct screen_type type = {
        "Keys of a flame graph", bindings, false, draw, take_key, reload, release};
    struct flame_screen *self = NEW(struct flame_screen);
    browser_push(browser, &self->screen, &type);
    self->source = source;
    reload(&self->screen);
}
