#include "output/report/call_graph.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/percent.h"
#include "output/branch_names.h"

enum { MARGIN = 12, FLAT_VALUE_MARGIN = 11, FLAT_FRAME_MARGIN = 16 };
#define OPEN_COLUMN "|          "
#define CLOSED_COLUMN "           "
#define TRUNK "---"

struct printer {
    struct buffer *out;
    const struct call_graph_options *options;
    const struct call_labels *labels;
    const struct call_node *nodes;
    uint64_t total;
    struct buffer indent; /* what starts each line: the margin and the bars of open branches */
};

static void put_value(const struct printer *printer, struct profile_weight weight, uint64_t whole)
{
    if (printer->options->value == CALL_VALUE_PERCENT)
        percent_format(printer->out, percent_of(weight.period, whole), 0);
    else if (printer->options->value == CALL_VALUE_PERIOD)
        buffer_unsigned(printer->out, weight.period, 0);
    else
        buffer_unsigned(printer->out, weight.count, 0);
}

static const char *trait_label(unsigned trait)
{
    static const char *const derived[] = {"COND_FWD", "COND_BWD", "CROSS_4K", "CROSS_2M"};
    if (trait >= TRAIT_FORWARD)
        return derived[trait - TRAIT_FORWARD];
    unsigned type = MIN(trait, (unsigned)BRANCH_TYPE_IS_EXTENDED);
    return branch_type_label((struct branch_info){.type = type, .extended_type = trait - type});
}

static void put_branch_totals(struct buffer *out, const struct branch_totals *branches)
{
    size_t start = out->size;
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
        if (branches->traits >> trait & 1)
            buffer_format(out, " %s", trait_label(trait));
    if (branches->mispredicted)
        buffer_format(out, " predicted:%.1f%%",
                      percent_of(branches->predicted, branches->arrivals));
    if (branches->aborted)
        buffer_format(out, " abort:%.1f%%", percent_of(branches->aborted, branches->arrivals));
    if (branches->departures && branches->cycles >= branches->departures)
        buffer_format(out, " cycles:%" PRIu64, branches->cycles / branches->departures);
    if (branches->loops)
        buffer_format(out, " iter:%" PRIu64, branches->iterations / branches->loops);
    if (branches->loop_cycles)
        buffer_format(out, " avg_cycles:%" PRIu64, branches->loop_cycles / branches->iterations);
    if (out->size == start)
        return;
    buffer_text(out, " )");
    memmove(out->data + start + 1, out->data + start, out->size - start - strlen(" )"));
    out->data[start + 1] = '(';
}

static void put_frame(const struct printer *printer, const struct call_node *node)
{
    call_labels_format(printer->out, printer->labels, node->site);
    if (node->branches.arrivals || node->branches.departures)
        put_branch_totals(printer->out, &node->branches);
    buffer_char(printer->out, '\n');
}

static void put_indent(const struct printer *printer)
{
    buffer_append(printer->out, printer->indent.data, printer->indent.size);
}

/* Puts up to `most` of the frames that follow the node without a fork, and returns the last. */
static const struct call_node *put_run(const struct printer *printer, const struct call_node *node,
                                       size_t most)
{
    for (const struct call_node *child; (child = call_node_sole_child(printer->nodes, node));
         node = child) {
        if (!most)
            continue;
        most--;
        put_indent(printer);
        put_frame(printer, child);
    }
    return node;
}

static struct profile_weight weight_less(struct profile_weight a, struct profile_weight b)
{
    return (struct profile_weight){a.count - b.count, a.period - b.period};
}

static void put_fork(const struct printer *printer, bool is_last, struct profile_weight weight,
                     uint64_t whole)
{
    put_indent(printer);
    buffer_text(printer->out, is_last ? " --" : "|--");
    put_value(printer, weight, whole);
    buffer_text(printer->out, "--");
}

/* `rest` is what the children share in a fractal, which ends with what was left unshown of it. */
static void put_children(struct printer *printer, const struct call_node *node,
                         struct profile_weight rest)
{
    bool is_fractal = printer->options->style == CALL_GRAPH_FRACTAL;
    uint64_t whole = is_fractal ? rest.period : printer->total;
    unsigned limit = printer->options->print_limit;
    for (uint32_t i = 0; i < node->child_count && (!limit || i < limit); i++) {
        const struct call_node *child = &printer->nodes[node->first_child + i];
        rest = weight_less(rest, child->total);
        bool is_last = i + 1 == node->child_count && !(is_fractal && rest.period);
        put_indent(printer);
        buffer_text(printer->out, OPEN_COLUMN "\n");
        put_fork(printer, is_last, child->total, whole);
        put_frame(printer, child);

        buffer_text(&printer->indent, is_last ? CLOSED_COLUMN : OPEN_COLUMN);
        child = put_run(printer, child, SIZE_MAX);
        put_children(printer, child, weight_less(child->total, child->self));
        printer->indent.size -= strlen(OPEN_COLUMN);
    }
    if (is_fractal && rest.period && rest.period != whole) {
        put_fork(printer, true, rest, whole);
        buffer_text(printer->out, "[...]\n");
    }
}

static void put_graph(struct printer *printer, bool skips_first_frame)
{
    size_t start = printer->out->size;
    buffer_repeat(&printer->indent, ' ', MARGIN);
    const struct call_node *node = printer->nodes,
                           *trunk = call_node_sole_child(printer->nodes, node);
    if (trunk && skips_first_frame)
        trunk = call_node_sole_child(printer->nodes, node = trunk);
    if (trunk) {
        put_indent(printer);
        buffer_text(printer->out, "|\n");
        put_indent(printer);
        buffer_text(printer->out, TRUNK);
        put_frame(printer, trunk);
        buffer_repeat(&printer->indent, ' ', strlen(TRUNK));
        size_t limit = printer->options->print_limit;
        node = put_run(printer, trunk, limit ? limit - 1 : SIZE_MAX);
    }
    put_children(printer, node, node->total);
    if (printer->out->size != start)
        buffer_char(printer->out, '\n');
}

static int compare_ends(const void *first, const void *second)
{
    const struct call_node *a = *(const struct call_node *const *)first;
    const struct call_node *b = *(const struct call_node *const *)second;
    /* The nodes are in an order that their content decided. */
    return a->self.period != b->self.period ? COMPARE(b->self.period, a->self.period)
                                            : COMPARE(a, b);
}

static void put_chain(const struct printer *printer, const struct call_node *end)
{
    bool is_folded = printer->options->style == CALL_GRAPH_FOLDED;
    AUTO_VECTOR VECTOR(const struct call_node *) chain = {0};
    for (const struct call_node *node = end; node != printer->nodes;
         node = &printer->nodes[node->parent])
        vector_push(&chain, node);

    struct buffer *out = printer->out;
    buffer_repeat(out, ' ', is_folded ? 0 : FLAT_VALUE_MARGIN);
    put_value(printer, is_folded ? end->self : end->total, printer->total);
    for (size_t i = chain.count; i--;) {
        if (is_folded) {
            buffer_char(out, i + 1 == chain.count ? ' ' : ';');
        } else {
            buffer_char(out, '\n');
            buffer_repeat(out, ' ', FLAT_FRAME_MARGIN);
        }
        call_labels_format(out, printer->labels, chain.items[i]->site);
    }
    buffer_text(out, is_folded ? "\n" : "\n\n");
}

static void put_chains(const struct printer *printer, size_t node_count)
{
    uint64_t least = (uint64_t)((double)printer->total * (printer->options->threshold / 100));
    AUTO_VECTOR VECTOR(const struct call_node *) ends = {0};
    for (size_t i = 1; i < node_count; i++) {
        if (printer->nodes[i].self.period >= MAX(least, 1U))
            vector_push(&ends, &printer->nodes[i]);
    }
    vector_sort(&ends, compare_ends);
    unsigned limit = printer->options->print_limit;
    for (size_t i = 0; i < ends.count && (!limit || i < limit); i++)
        put_chain(printer, ends.items[i]);
}

void call_graph_text(struct buffer *out, const struct report *report,
                     const struct report_table *table, const struct call_tree *tree)
{
    struct printer printer = {
        out,
        &report->options.call_graph,
        &report->labels,
        tree->nodes.items,
        table->events.items[0].period,
    };
    if (printer.options->style == CALL_GRAPH_FLAT || printer.options->style == CALL_GRAPH_FOLDED)
        put_chains(&printer, tree->nodes.count);
    else
        put_graph(&printer, table->layout.starts_with_symbol);
    buffer_release(&printer.indent);
}
