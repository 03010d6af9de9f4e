/* A row's call tree in the style that -g chose: graph, fractal, flat or folded. */
#pragma once

#include "view/report/report.h"

void call_graph_text(struct buffer *out, const struct report *report,
                     const struct report_table *table, const struct call_tree *tree);
