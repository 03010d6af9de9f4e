#include "output/report/text.h"

#include <inttypes.h>

#include "base/lock.h"
#include "base/parallel.h"
#include "output/report/blocks.h"
#include "output/report/call_graph.h"
#include "output/report/columns.h"

/* A piece of the output ends after this many lines, a row with a call graph counting as several. */
enum { LINES_PER_PIECE = 1024, LINES_PER_GRAPH = 256 };

struct text_worker {
    _Alignas(CACHE_LINE) struct buffer out;
    struct call_tree tree;
};

struct table_job {
    struct table_text text;
    row_list rows; /* those shown, a hierarchy's in depth-first order */
    VECTOR(size_t) piece_ends;
    struct sequencer *sequencer;
    uint64_t first_piece;
    struct text_worker *workers;
    atomic_bool has_failed;
};

void report_text_preamble(struct buffer *out, const struct report *report)
{
    if (report->tables.count) {
        LAYOUT_FOR_EACH (column, &report->tables.items[0]->layout) {
            if (!column->only_value)
                continue;
            buffer_format(out, "# %s: ", column->name);
            buffer_printable_text(out, column->only_value);
            buffer_char(out, '\n');
        }
    }
    buffer_format(out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
                  report->session->totals.lost_samples);
}

/* 1234567 becomes "1M", and 12 "12 ". */
static void put_rough_count(struct buffer *out, uint64_t count)
{
    const char *unit = " KMG";
    for (; count > 1000 && unit[1]; unit++)
        count /= 1000;
    buffer_unsigned(out, count, 0);
    buffer_char(out, *unit);
}

static void put_title(struct buffer *out, const struct report *report,
                      const struct report_table *table)
{
    uint64_t samples = 0, period = 0;
    VECTOR_FOR_EACH (event, &table->events) {
        samples += event->samples;
        period += event->period;
    }
    buffer_text(out, "# Samples: ");
    put_rough_count(out, samples);
    buffer_format(out, " of event%s '%s'", table->is_about_group ? "s" : "", table->title);
    const char *time = report->session->options.filter.time;
    if (time)
        buffer_format(out, " (time slices: %s)", time);
    if (report->mode == REPORT_MEMORY)
        buffer_format(out, "\n# Total weight : %" PRIu64 "\n# Sort order   : %s\n#\n", period,
                      table->layout.sort);
    else
        buffer_format(out, "\n# Event count (approx.): %" PRIu64 "\n#\n", period);
}

static void list_shown_rows(struct table_job *job, struct report_row *const *rows, size_t count)
{
    size_t most = job->text.style->most_rows;
    for (size_t i = 0; i < count && (!most || job->rows.count < most); i++) {
        if (!report_row_is_shown(job->text.report, job->text.table, rows[i]))
            continue;
        vector_push(&job->rows, rows[i]);
        list_shown_rows(job, rows[i]->children, rows[i]->child_count);
    }
}

static void cut_into_pieces(struct table_job *job)
{
    const struct report *report = job->text.report;
    double heavy = (double)job->text.table->events.items[0].period / LINES_PER_PIECE;
    size_t lines = 0;
    for (size_t i = 0; i < job->rows.count; i++) {
        bool is_heavy = (double)job->rows.items[i]->sums[0].children.period >= heavy;
        lines += report->has_call_graphs && is_heavy ? LINES_PER_GRAPH : 1;
        if (lines >= LINES_PER_PIECE || i + 1 == job->rows.count) {
            vector_push(&job->piece_ends, i + 1);
            lines = 0;
        }
    }
}

static bool are_all_children_hidden(const struct table_job *job, const struct report_row *row)
{
    for (size_t i = 0; i < row->child_count; i++) {
        if (report_row_is_shown(job->text.report, job->text.table, row->children[i]))
            return false;
    }
    return row->child_count > 0;
}

/* Rows are scattered once sorted, and a row's text is three pointers away from it. */
static void prefetch_rows_after(const struct table_job *job, size_t at)
{
    enum { STEP = 4 };
    if (at + 4 * STEP >= job->rows.count)
        return;
    __auto_type rows = job->rows.items + at;
    memory_prefetch(rows[4 * STEP]);
    memory_prefetch(rows[4 * STEP]->sums);
    memory_prefetch(rows[3 * STEP]->cells);
    for (unsigned i = 0; i < job->text.table->layout.key_count; i++) {
        memory_prefetch(rows[2 * STEP]->cells[i]);
        if (rows[STEP]->cells[i])
            memory_prefetch(rows[STEP]->cells[i]->text);
    }
}

static void write_piece(void *context, unsigned number, size_t piece)
{
    struct table_job *job = context;
    struct text_worker *worker = &job->workers[number];
    const struct report *report = job->text.report;
    size_t start = piece ? job->piece_ends.items[piece - 1] : 0;
    for (size_t i = start; i < job->piece_ends.items[piece] && !job->has_failed; i++) {
        const struct report_row *row = job->rows.items[i];
        prefetch_rows_after(job, i);
        table_text_row(&worker->out, &job->text, row);
        if (are_all_children_hidden(job, row))
            table_text_hidden_children(&worker->out, &job->text, row);
        if (report_row_call_graph(report, job->text.table, row, &worker->tree))
            call_graph_text(&worker->out, report, job->text.table, &worker->tree);
    }
    if (!sequencer_submit(job->sequencer, job->first_piece + piece, &worker->out))
        job->has_failed = true;
}

static void write_table(struct table_job *job, unsigned jobs)
{
    const struct report_table *table = job->text.table;
    struct buffer *out = &job->workers[0].out;
    bool is_bare = job->text.style->is_bare;
    if (!is_bare)
        put_title(out, job->text.report, table);
    if (job->text.report->mode == REPORT_BLOCKS)
        blocks_text(out, job->text.report, table, is_bare);
    else if (!is_bare)
        table_text_headings(out, &job->text);
    sequencer_submit(job->sequencer, job->first_piece++, out);

    job->rows.count = job->piece_ends.count = 0;
    list_shown_rows(job, table->rows.items, table->rows.count);
    cut_into_pieces(job);
    parallel_for(jobs, job->piece_ends.count, write_piece, job);
    job->first_piece += job->piece_ends.count;

    buffer_text(out, "\n\n");
    sequencer_submit(job->sequencer, job->first_piece++, out);
}

struct error *report_text_write(const struct report *report, const struct report_style *style,
                                sequencer_write *write, void *context)
{
    unsigned jobs = report->profile->jobs;
    struct table_job job = {
        .sequencer = sequencer_new(jobs, write, context),
        .workers = NEW_ARRAY(struct text_worker, jobs),
    };
    VECTOR_FOR_EACH (table, &report->tables) {
        job.text = table_text_make(report, *table, style);
        write_table(&job, jobs);
    }
    for (unsigned i = 0; i < jobs; i++) {
        buffer_release(&job.workers[i].out);
        call_tree_release(&job.workers[i].tree);
    }
    free(job.workers);
    vector_release(&job.rows);
    vector_release(&job.piece_ends);
    return sequencer_finish(job.sequencer);
}
