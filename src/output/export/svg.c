/* A flame graph. Each box is a nested <svg> placed in percent, which clips its text at any width.
 */
#include <inttypes.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/percent.h"
#include "output/export/formats.h"

enum { ROW_HEIGHT = 17, HEADING_HEIGHT = 52 };

/* Boxes with less than this part of the whole are left out. */
enum { FINEST_PART = 10000 };

struct box {
    const char *name;
    const struct stack_function *function; /* NULL for a command and for the whole */
    uint32_t depth;
    struct profile_weight before, weight;
};

struct layout {
    VECTOR(struct box) open, boxes;
    struct profile_weight done;
    uint64_t least_period;
    uint32_t deepest;
};

static const char style[] =
    "<style>text{font:12px Verdana,sans-serif;fill:#111}#boxes svg,.button{cursor:pointer}"
    "#boxes rect{width:100%;height:100%;stroke:#fff;stroke-width:.5}"
    "#boxes svg:hover rect{stroke:#000;stroke-width:2}.found rect{fill:#e070e0}"
    ".button{text-decoration:underline}</style>\n";

static const char script[] =
    "<script><![CDATA[\n"
    "const boxes = [...document.querySelectorAll('#boxes svg')].map(node => ({node,\n"
    "  x: parseFloat(node.getAttribute('x')), width: parseFloat(node.getAttribute('width')),\n"
    "  y: +node.getAttribute('y'), name: node.lastChild.textContent}));\n"
    "function zoom(to) {\n"
    "  for (const box of boxes) {\n"
    "    const left = Math.max(box.x, to.x), right = Math.min(box.x + box.width, to.x + "
    "to.width);\n"
    "    box.node.setAttribute('x', (left - to.x) / to.width * 100 + '%');\n"
    "    box.node.setAttribute('width', Math.max(right - left, 0) / to.width * 100 + '%');\n"
    "    box.node.style.display = right - left > 1e-5 ? '' : 'none';\n"
    "    box.node.style.opacity = box.y > to.y ? 0.5 : 1;\n"
    "  }\n"
    "}\n"
    "function search(text) {\n"
    "  let share = 0, end = 0;\n"
    "  for (const box of [...boxes].sort((a, b) => a.x - b.x)) {\n"
    "    if (!box.node.classList.toggle('found', !!text && box.name.includes(text))) continue;\n"
    "    share += Math.max(box.x + box.width - Math.max(box.x, end), 0);\n"
    "    end = Math.max(end, box.x + box.width);\n"
    "  }\n"
    "  document.getElementById('search').textContent =\n"
    "    text ? `Search: ${text} is in ${share.toFixed(2)}%` : 'Search';\n"
    "}\n"
    "for (const box of boxes) box.node.onclick = () => zoom(box);\n"
    "document.getElementById('search').onclick = () => search(prompt('Part of a name'));\n"
    "onkeydown = event => { if (event.key == 'Escape') { zoom(boxes.at(-1)); search(''); } };\n"
    "]]></script>\n";

static void open_box(struct layout *layout, const char *name, const struct stack_function *function)
{
    vector_push(&layout->open,
                (struct box){name, function, (uint32_t)layout->open.count, layout->done});
}

static void close_boxes(struct layout *layout, size_t kept)
{
    while (layout->open.count > kept) {
        struct box box = layout->open.items[--layout->open.count];
        box.weight = (struct profile_weight){layout->done.count - box.before.count,
                                             layout->done.period - box.before.period};
        if (box.weight.period < layout->least_period)
            continue;
        vector_push(&layout->boxes, box);
        layout->deepest = MAX(layout->deepest, box.depth);
    }
}

static void lay_out(struct layout *layout, const struct stack_set *set, uint32_t event)
{
    enum { BELOW_FRAMES = 2 }; /* the whole and the command */
    AUTO_VECTOR command_stacks stacks = stack_set_by_command(set, event);
    AUTO_VECTOR stack_path path = {0};
    open_box(layout, "all", NULL);
    VECTOR_FOR_EACH (stack, &stacks) {
        if (stack == stacks.items || stack->comm != stack[-1].comm) {
            close_boxes(layout, 1);
            open_box(layout, stack->comm, NULL);
            path.count = 0;
        }
        uint32_t kept = stack_path_move(&path, set, stack->node);
        close_boxes(layout, BELOW_FRAMES + kept);
        for (size_t i = kept; i < path.count; i++) {
            const struct stack_function *function = stack_function_of(set, path.items[i]);
            open_box(layout, function->name, function);
        }
        profile_weight_add(&layout->done, stack->weight);
    }
    close_boxes(layout, 0);
}

/* The text is printable. XML also forbids U+FFFE and U+FFFF. */
static void append_escaped(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&') {
            buffer_text(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        } else if (text[0] == '\xef' && text[1] == '\xbf' && (text[2] | 1) == '\xbf') {
            buffer_char(out, '?');
            text += 2;
        } else {
            buffer_char(out, *text);
        }
    }
}

static void append_colour(struct buffer *out, const struct box *box)
{
    static const unsigned hues[] = {[CODE_USER] = 22, [CODE_KERNEL] = 205, [CODE_JIT] = 95};
    enum { INLINED_HUE = 46, HUE_SPREAD = 16, LIGHTNESS = 66, LIGHTNESS_SPREAD = 10 };
    if (!box->function) {
        buffer_text(out, "#d4d4d4");
        return;
    }
    unsigned hue = box->function->is_inlined ? INLINED_HUE : hues[box->function->kind];
    uint32_t hash = (uint32_t)hash_text(box->name);
    buffer_format(out, "hsl(%u,80%%,%u%%)", hue - HUE_SPREAD / 2 + hash % HUE_SPREAD,
                  LIGHTNESS + hash / HUE_SPREAD % LIGHTNESS_SPREAD);
}

static void append_box(struct buffer *out, const struct stack_set *set, const struct layout *layout,
                       const struct box *box)
{
    double share = percent_of(box->weight.period, layout->done.period);
    buffer_format(out, "<svg x=\"%.6f%%\" y=\"%u\" width=\"%.6f%%\" height=\"%d\"><title>",
                  percent_of(box->before.period, layout->done.period),
                  HEADING_HEIGHT + (layout->deepest - box->depth) * ROW_HEIGHT, share, ROW_HEIGHT);
    append_escaped(out, box->name);
    if (box->function) {
        buffer_text(out, box->function->is_inlined ? ", inlined in " : " in ");
        append_escaped(out, set->binaries.items[box->function->binary].name);
    }
    buffer_format(out, " (%" PRIu64 " samples, %.2f%%)</title>", box->weight.count, share);
    buffer_text(out, "<rect width=\"100%\" height=\"100%\" fill=\"");
    append_colour(out, box);
    buffer_text(out, "\"/><text x=\"3\" y=\"13\">");
    append_escaped(out, box->name);
    buffer_text(out, "</text></svg>\n");
}

static void append_heading(struct buffer *out, const struct stack_set *set, uint32_t event)
{
    CLEANUP(buffer_release) struct buffer title = {0};
    export_title(&title, set);
    buffer_format(&title, ": %s", set->events.items[event].name);
    buffer_text(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
                     "<text x=\"8\" y=\"20\" style=\"font-size:16px\">");
    append_escaped(out, buffer_string(&title));
    buffer_text(out, "</text>\n<text x=\"8\" y=\"40\">Orange: user. Yellow: inlined. Blue: kernel. "
                     "Green: JIT. Click to zoom; Escape goes back.</text>\n"
                     "<text id=\"search\" class=\"button\" x=\"99%\" y=\"20\" "
                     "text-anchor=\"end\">Search</text>\n");
}

void svg_write(struct export_stream *out, const struct stack_set *set, uint32_t event)
{
    struct layout layout = {.least_period = set->events.items[event].total.period / FINEST_PART};
    lay_out(&layout, set, event);
    buffer_format(&out->bytes,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n%s",
                  HEADING_HEIGHT + (layout.deepest + 1) * ROW_HEIGHT, style);
    append_heading(&out->bytes, set, event);
    buffer_text(&out->bytes, "<g id=\"boxes\">\n");
    VECTOR_FOR_EACH (box, &layout.boxes) {
        append_box(&out->bytes, set, &layout, box);
        export_stream_drain(out);
    }
    buffer_format(&out->bytes, "</g>\n%s</svg>\n", script);
    vector_release(&layout.open);
    vector_release(&layout.boxes);
}
