#include <inttypes.h>

#include "output/html/draft.h"
#include "output/quality.h"

static void add_texts(struct json *json, const char *key, const text_list *texts)
{
    json_begin_array(json, key);
    VECTOR_FOR_EACH (text, texts)
        json_string(json, NULL, *text);
    json_end_array(json);
}

static const char *busiest_command(const struct stack_set *set)
{
    const struct stack_thread *busiest = set->threads.items;
    VECTOR_FOR_EACH (thread, &set->threads) {
        if (thread->samples.count > busiest->samples.count)
            busiest = thread;
    }
    return busiest->comm;
}

static void add_heading(struct json *json, const struct report_page *page)
{
    const struct recording *recording = page->session->recording;
    const struct stack_set *set = page->set;
    uint64_t samples = 0;
    VECTOR_FOR_EACH (event, &set->events)
        samples += event->total.count;
    AUTO_FREE char *count = text_format("%" PRIu64 " samples%s", samples,
                                        set->inputs.items[0].is_trace ? " of a trace" : "");
    const char *facts[] = {text_base_name(recording->name), count, recording->hostname,
                           recording->arch_name, recording->os_release};
    json_string(json, "title", busiest_command(set));
    json_begin_array(json, "facts");
    for (size_t i = 0; i < ARRAY_COUNT(facts); i++) {
        if (facts[i] && *facts[i])
            json_string(json, NULL, facts[i]);
    }
    json_end_array(json);
}

static void add_quality(struct json *json, const struct report_page *page)
{
    CLEANUP(buffer_release) struct buffer summary = {0};
    quality_summary(&summary, page->quality);
    CLEANUP(text_list_release) text_list warnings = {0};
    text_split(&warnings, buffer_string(&summary), "\n");
    add_texts(json, "warnings", &warnings);
    add_texts(json, "unlisted", &page->listings->problems);
    quality_json(json, "quality", page->quality);
    json_begin_array(json, "qualityBinaries");
    VECTOR_FOR_EACH (binary, &page->quality->binaries)
        json_string(json, NULL, binary->object ? object_short_name(binary->object) : binary->name);
    json_end_array(json);
    json_begin_array(json, "stackEnds");
    for (enum stack_end end = 0; end < STACK_END_COUNT; end++)
        json_string(json, NULL, quality_stack_end_code(end));
    json_end_array(json);
}

struct error *report_page_write(const struct report_page *page, const char *path)
{
    CLEANUP(draft_release) struct page_draft draft;
    draft_start(&draft, page->set);
    json_bool(&draft.json, "isComparison", false);
    add_heading(&draft.json, page);
    json_begin_array(&draft.json, "events");
    VECTOR_FOR_EACH (event, &page->set->events)
        draft_add_event(&draft, event->name, event->counts_nanoseconds);
    json_end_array(&draft.json);
    add_quality(&draft.json, page);
    draft_add_history(&draft, page);
    draft_add_code(&draft, page);
    return draft_write(&draft, path);
}
