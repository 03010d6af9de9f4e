#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "base/parallel.h"
#include "cli/browsing.h"
#include "cli/code_analysis.h"
#include "cli/color_option.h"
#include "output/annotate/listings.h"
#include "output/standard_output.h"

struct annotate_values {
    struct session_options session;
    struct annotate_style style;
    const char *symbol;
    double percent_limit;
    bool wants_json, wants_text, wants_browser;
};

#define OPTIONS_OF struct annotate_values
static const struct option_spec options[] = {
    OPT_TEXT('s', "symbol", symbol, "SYMBOL", "the function to list, by name or 0xADDRESS"),
    OPT_FLAG(0, "tui", wants_browser, "open the browser (default on a terminal)"),
    OPT_FLAG(0, "stdio", wants_text, "print text with addresses"),
    OPT_FLAG(0, "stdio2", style.text.uses_labels, "print text with labels at jump targets"),
    OPT_FLAG(0, "json", wants_json, "print JSON"),
    OPT_REAL(0, "percent-limit", percent_limit, "PERCENT", "leave out functions below this share"),
    OPT_GROUP(style, annotate_style_options),
    OPT_IGNORED(0, "group", NULL, "accepted; every event has a column"),
    OPT_IGNORED(0, "skip-empty", NULL, "accepted; events without samples have none"),
    OPT_IGNORED(0, "skip-missing", NULL, "accepted; missing code is skipped with a warning"),
    OPT_IGNORED('m', "modules", NULL, "accepted; modules are always read"),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, filter_options),
    OPT_GROUP(session, symbol_options),
    OPT_GROUP(session, itrace_options),
    {0},
};

struct annotation {
    struct annotate_values *values;
    struct code_analysis analysis;
    struct hot_functions functions;
    struct listing_context context;
    struct error *errors[2]; /* of the two steps that prepare it */
};

static void annotation_release(struct annotation *annotation)
{
    error_freep(&annotation->errors[0]);
    error_freep(&annotation->errors[1]);
    disassembler_freep(&annotation->context.disassembler);
    source_texts_freep(&annotation->context.source_texts);
    hot_functions_release(&annotation->functions);
    code_analysis_release(&annotation->analysis);
}

static struct error *choose_functions(struct annotation *annotation)
{
    struct code_analysis *analysis = &annotation->analysis;
    struct hot_functions *functions = &annotation->functions;
    const struct annotate_values *values = annotation->values;
    const char *expected = annotation->context.wants_lines ? values->symbol : NULL;
    TRY(code_analysis_count(analysis, (struct code_counter_options){.expected_symbol = expected}));
    hot_functions_collect(functions, analysis->counts, analysis->scope);
    struct error *error = NULL;
    if (values->symbol && analysis->counts->hits.count)
        error = hot_functions_choose(functions, analysis->counts, analysis->scope, values->symbol);
    else if (!functions->list.count)
        error = error_new("%s: has no samples in a known function, or the filters leave none; "
                          "`perch report` shows what it holds",
                          analysis->session->recording->name);
    if (error)
        session_explain_problems(analysis->session);
    if (!values->symbol)
        hot_functions_limit(functions, values->percent_limit);
    return error;
}

/* Loading LLVM takes about as long as counting, so the two overlap. */
static void prepare(void *context, unsigned worker, size_t step)
{
    struct annotation *annotation = context;
    struct disassembler_options choice = {annotation->analysis.session->options.jobs,
                                          annotation->values->style.intel_syntax};
    annotation->errors[step] = step == 0
                                   ? choose_functions(annotation)
                                   : disassembler_new(&choice, &annotation->context.disassembler);
}

static struct error *settle_values(struct annotate_values *values, struct operands operands)
{
    if (operands.count + (values->symbol != NULL) > 1)
        return error_new("annotate takes one symbol; give several as --symbols A,B");
    if (values->session.filter.branches)
        return error_new("--branch-filter does not apply to a listing; use `perch branches`");
    if (operands.count)
        values->symbol = operands.items[0];
    if (!values->style.has_color_choice)
        values->style.text.uses_color = color_is_automatic();
    return NULL;
}

/* Opens the hottest function whose code is to be had. */
static struct error *browse(struct annotation *annotation)
{
    const struct hot_functions *functions = &annotation->functions;
    if (!functions->list.count)
        return error_new("no function reaches --percent-limit; lower it");
    const struct code_function *first = &functions->list.items->function;
    VECTOR_FOR_EACH (hot, &functions->list) {
        CLEANUP(error_freep) struct error *error = listing_check(&hot->function);
        if (!error) {
            first = &hot->function;
            break;
        }
    }
    struct listing_source source = {annotation->context, annotation->values->style.text,
                                    .functions = functions};
    source.text.uses_labels = true;
    CLEANUP(browser_close) struct browser browser = {0};
    TRY(browser_open(&browser));
    TRY(listing_screen_open(&browser, &source, first));
    browser_run(&browser);
    return NULL;
}

static bool chooses_browser(const struct annotate_values *values)
{
    const struct annotate_style *style = &values->style;
    return !values->wants_json &&
           browsing_is_wanted(values->wants_browser,
                              values->wants_text || style->text.uses_labels ||
                                  style->text.summarizes_lines || style->has_color_choice);
}

static struct error *run(struct invocation *invocation)
{
    struct annotate_values *values = invocation->values;
    const struct listing_text_options *text = values->wants_json ? NULL : &values->style.text;
    TRY(settle_values(values, invocation->operands));
    CLEANUP(annotation_release) struct annotation annotation = {values};
    bool browses = chooses_browser(values), has_source = browses || (text && text->shows_source);
    annotation.context.wants_lines = !text || has_source || text->summarizes_lines;
    if (has_source)
        TRY(source_texts_new(&values->style.sources, &annotation.context.source_texts));
    TRY(code_analysis_open(&annotation.analysis, invocation, &values->session));
    struct session *session = annotation.analysis.session;
    parallel_for(session->options.jobs, ARRAY_COUNT(annotation.errors), prepare, &annotation);
    TRY(TAKE(annotation.errors[1]));
    TRY(TAKE(annotation.errors[0]));

    annotation.context.counts = annotation.analysis.counts;
    TRY(browses ? browse(&annotation)
                : listings_write(&(struct listings_job){&annotation.context, &annotation.functions,
                                                        text, session->options.jobs,
                                                        write_standard_output}));
    if (annotation.functions.homeless_samples)
        log_warning("%" PRIu64 " samples lie in no known function and are not listed",
                    annotation.functions.homeless_samples);
    (values->symbol ? session_explain_damage : session_explain_problems)(session);
    return NULL;
}

static void release(void *values)
{
    annotate_style_release(&((struct annotate_values *)values)->style);
}

const struct command command_annotate = {
    .name = "annotate",
    .summary = "show which instructions and source lines are hot",
    .usage = "[OPTIONS] [SYMBOL]",
    .description =
        "Lists a function's code with its samples, for a recording from any architecture.\n"
        "Without a symbol it lists every function that has samples, hottest first.\n"
        "On a terminal it opens the browser, where ? lists the keys.",
    .options = options,
    .values_size = sizeof(struct annotate_values),
    .defaults = &(struct annotate_values){.style = ANNOTATE_STYLE_DEFAULTS},
    .takes_operands = true,
    .run = run,
    .release = release,
};
