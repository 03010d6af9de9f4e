/* A page whose two events are the two sides of a comparison. It has neither threads nor time. */
#include "output/html/draft.h"

enum { SIDES = 2 };

static void add_heading(struct page_draft *draft, const struct stack_event *event)
{
    const struct stack_input *inputs = draft->set->inputs.items;
    struct json *json = &draft->json;
    AUTO_FREE char *title = text_format("%s \u2192 %s", inputs[0].name, inputs[1].name);
    json_string(json, "title", title);
    json_begin_array(json, "facts");
    json_string(json, NULL, event->name);
    json_end_array(json);
    json_begin_array(json, "events");
    for (size_t side = 0; side < SIDES; side++) {
        AUTO_FREE char *name = text_format("Widths of %s", inputs[side].name);
        draft_add_event(draft, name, event->counts_nanoseconds);
    }
    json_end_array(json);
}

struct error *comparison_page_write(const struct stack_set *set, uint32_t event, const char *path)
{
    CLEANUP(draft_release) struct page_draft draft;
    draft_start(&draft, set);
    struct json *json = &draft.json;
    add_heading(&draft, &set->events.items[event]);
    json_bool(json, "isComparison", true);
    json_unsigned(json, "duration", 0);
    json_unsigned(json, "tick", 0);
    json_begin_array(json, "threads");
    json_end_array(json);

    AUTO_FREE uint32_t *numbers = columns_add_tree(&draft.columns, set, NULL);
    json_begin_array(json, "series");
    for (uint32_t side = 0; side < SIDES; side++) {
        VECTOR_FOR_EACH (weight, &set->weights) {
            if (weight->event == event && set->threads.items[weight->thread].input == side)
                vector_push(&draft.columns.points,
                            (struct page_point){0, weight->weight.period, numbers[weight->node]});
        }
        columns_end_series(&draft.columns, json, 0, side);
    }
    json_end_array(json);
    return draft_write(&draft, path);
}
