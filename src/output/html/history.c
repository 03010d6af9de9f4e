/* A page's threads, with their samples and waits in time. */
#include "base/id_index.h"
#include "base/number.h"
#include "output/html/draft.h"

/* Beyond so many samples time is coarse, so that equal stacks merge and the page stays light. */
enum { MOST_FINE_SAMPLES = 2000000, FINE_TICKS = 1 << 22, COARSE_TICKS = 1000 };

struct place_in_code {
    bool is_known;
    uint32_t listing, spot;
};

struct history {
    struct page_draft *draft;
    const struct report_page *page;
    uint64_t tick;
    uint32_t switch_event, wall_event; /* NO_ID if there is none */
    struct wall_time *walls;           /* by thread */
    uint8_t *waits_at;                 /* by node */
    uint32_t *numbers;                 /* by node */
    struct place_in_code *places;      /* by location */
};

static void history_release(struct history *history)
{
    for (size_t i = 0; i < history->draft->set->threads.count; i++)
        wall_time_release(&history->walls[i]);
    free(history->walls);
    free(history->waits_at);
    free(history->numbers);
    free(history->places);
}

static bool counts_switches(const struct report_page *page, const char *name)
{
    VECTOR_FOR_EACH (event, &page->session->recording->events) {
        if (text_equal((*event)->name, name))
            return event_samples_switches(*event);
    }
    return false;
}

static void find_waits(struct history *history)
{
    const struct stack_set *set = history->draft->set;
    uint32_t running_event = NO_ID;
    for (uint32_t i = (uint32_t)set->events.count; i--;)
        *(counts_switches(history->page, set->events.items[i].name) ? &history->switch_event
                                                                    : &running_event) = i;
    history->walls = NEW_ARRAY(struct wall_time, set->threads.count);
    history->waits_at = NEW_ARRAY(uint8_t, set->nodes.count);
    for (size_t i = 0; i < set->threads.count; i++) {
        history->walls[i] = wall_time_of(set, &set->threads.items[i], history->switch_event);
        VECTOR_FOR_EACH (wait, &history->walls[i].waits)
            history->waits_at[wait->node] |= 1U << wait->kind;
        if (history->walls[i].waits.count)
            history->wall_event = running_event == NO_ID ? history->switch_event : running_event;
    }
}

static void measure_time(struct history *history)
{
    const struct stack_set *set = history->draft->set;
    uint64_t first = set->inputs.items[0].first_time, samples = 0;
    uint64_t last = first == NO_TIME ? 0 : set->inputs.items[0].last_time;
    for (size_t i = 0; i < set->threads.count; i++) {
        samples += set->threads.items[i].samples.count;
        VECTOR_FOR_EACH (wait, &history->walls[i].waits) {
            first = MIN(first, wait->time);
            last = MAX(last, wait->time + wait->length);
        }
    }
    history->draft->start = first;
    history->draft->duration = last > first ? last - first : 0;
    history->tick =
        1 + history->draft->duration / (samples > MOST_FINE_SAMPLES ? COARSE_TICKS : FINE_TICKS);
}

static uint64_t tick_of(const struct history *history, uint64_t time)
{
    return MIN(time - history->draft->start, history->draft->duration) / history->tick;
}

static struct place_in_code place_of(struct history *history, location_id location)
{
    struct place_in_code *place = &history->places[location];
    if (place->is_known)
        return *place;
    const struct listing_set *listings = history->page->listings;
    *place = (struct place_in_code){true, NO_INDEX, NO_SPOT};
    if (!location)
        return *place;
    struct location_key key = location_table_get(history->page->session->locations, location)->key;
    place->listing = listing_set_find(listings, (struct place){key.object, key.offset});
    if (place->listing != NO_INDEX)
        place->spot = listing_entry_spot(&listings->entries.items[place->listing], key.offset);
    return *place;
}

/* Inlined and nameless code has no listing of its own, so it gets the hottest that holds it. */
static void note_host(struct page_draft *draft, uint32_t node, uint32_t listing)
{
    const struct stack_set *set = draft->set;
    for (; node != ROOT_NODE; node = set->nodes.items[node].parent) {
        uint32_t *host = &draft->listing_of_function[set->nodes.items[node].frame];
        *host = MIN(*host, listing);
        if (!stack_function_of(set, node)->is_inlined)
            break;
    }
}

static void add_samples(struct history *history, uint32_t thread, uint32_t event)
{
    struct page_draft *draft = history->draft;
    VECTOR_FOR_EACH (sample, &draft->set->threads.items[thread].samples) {
        if (sample->event != event)
            continue;
        struct place_in_code place = place_of(history, sample->location);
        note_host(draft, sample->node, place.listing);
        vector_push(&draft->columns.points,
                    (struct page_point){tick_of(history, sample->time), sample->period,
                                        history->numbers[sample->node], place.spot,
                                        sample->stack_end, 1});
    }
    columns_end_series(&draft->columns, &draft->json, thread, event);
}

static void add_waits(struct history *history, uint32_t thread)
{
    struct page_draft *draft = history->draft;
    VECTOR_FOR_EACH (wait, &history->walls[thread].waits) {
        uint32_t node = columns_wait_node(history->numbers[wait->node],
                                          history->waits_at[wait->node], wait->kind);
        vector_push(&draft->columns.points,
                    (struct page_point){tick_of(history, wait->time), wait->length, node});
    }
    columns_end_series(&draft->columns, &draft->json, thread, NO_ID);
}

static void add_threads(const struct history *history, struct json *json)
{
    const struct stack_set *set = history->draft->set;
    json_begin_array(json, "threads");
    VECTOR_FOR_EACH (thread, &set->threads) {
        json_begin_object(json, NULL);
        json_string(json, "name", thread->comm);
        json_signed(json, "pid", thread->pid);
        json_signed(json, "tid", thread->tid);
        json_unsigned(json, "running", history->walls[thread - set->threads.items].running);
        json_end_object(json);
    }
    json_end_array(json);
}

static void note_own_listings(struct page_draft *draft, const struct listing_set *listings)
{
    for (size_t i = 0; i < draft->set->functions.count; i++) {
        const struct stack_function *function = &draft->set->functions.items[i];
        draft->listing_of_function[i] =
            listing_set_find(listings, (struct place){function->object, function->offset});
    }
}

void draft_add_history(struct page_draft *draft, const struct report_page *page)
{
    const struct stack_set *set = draft->set;
    struct json *json = &draft->json;
    CLEANUP(history_release)
    struct history history = {draft, page, .switch_event = NO_ID, .wall_event = NO_ID};
    note_own_listings(draft, page->listings);
    find_waits(&history);
    measure_time(&history);
    history.numbers = columns_add_tree(&draft->columns, set, history.waits_at);
    history.places =
        NEW_ARRAY(struct place_in_code, location_table_limit(page->session->locations) + 1);

    json_unsigned(json, "duration", draft->duration);
    json_unsigned(json, "tick", history.tick);
    if (history.wall_event != NO_ID)
        json_unsigned(json, "wallEvent", history.wall_event);
    add_threads(&history, json);
    json_begin_array(json, "series");
    for (uint32_t thread = 0; thread < set->threads.count; thread++) {
        for (uint32_t event = 0; event < set->events.count; event++)
            add_samples(&history, thread, event);
        add_waits(&history, thread);
    }
    json_end_array(json);
}
