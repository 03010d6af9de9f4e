#include "output/html/draft.h"

#include "base/file.h"
#include "output/html/blocks.h"
#include "output/html/template.h"

void draft_start(struct page_draft *draft, const struct stack_set *set)
{
    *draft = (struct page_draft){.set = set, .json = {&draft->summary}};
    draft->listing_of_function = NEW_ARRAY(uint32_t, set->functions.count);
    for (size_t i = 0; i < set->functions.count; i++)
        draft->listing_of_function[i] = NO_INDEX;
    json_begin_object(&draft->json, NULL);
}

void draft_add_event(struct page_draft *draft, const char *name, bool is_time)
{
    json_begin_object(&draft->json, NULL);
    json_string(&draft->json, "name", name);
    json_bool(&draft->json, "isTime", is_time);
    json_end_object(&draft->json);
}

static void add_frame(struct json *json, const struct stack_function *function, const char *binary,
                      const char *kind, uint32_t listing)
{
    json_begin_object(json, NULL);
    json_string(json, "name", function->name);
    json_string(json, "binary", binary);
    json_string(json, "kind", kind);
    if (function->is_inlined)
        json_bool(json, "isInlined", true);
    if (!function->is_named)
        json_bool(json, "isNameless", true);
    if (listing != NO_INDEX)
        json_unsigned(json, "listing", listing);
    json_end_object(json);
}

static void add_frames(struct page_draft *draft)
{
    static const char *const kinds[] = {
        [CODE_USER] = "user", [CODE_KERNEL] = "kernel", [CODE_JIT] = "jit"};
    static const char *const waits[WAIT_KIND_COUNT] = {
        [WAIT_BLOCKED] = "[blocked]",
        [WAIT_BLOCKED_NEARBY] = "[blocked, stack estimated]",
        [WAIT_PREEMPTED] = "[preempted]",
    };
    const struct stack_set *set = draft->set;
    json_begin_array(&draft->json, "frames");
    VECTOR_FOR_EACH (function, &set->functions) {
        bool shows_inlined = function->is_inlined && function->kind == CODE_USER;
        add_frame(&draft->json, function, set->binaries.items[function->binary].name,
                  shows_inlined ? "inlined" : kinds[function->kind],
                  draft->listing_of_function[function - set->functions.items]);
    }
    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++)
        add_frame(&draft->json, &(struct stack_function){waits[kind], .is_named = true}, "", "wait",
                  NO_INDEX);
    json_end_array(&draft->json);
}

struct error *draft_write(struct page_draft *draft, const char *path)
{
    add_frames(draft);
    json_unsigned(&draft->json, "nodeCount", draft->columns.node_count);
    json_end_object(&draft->json);
    columns_append_block(&draft->columns, &draft->blocks);
    block_append(&draft->blocks, "summary", &draft->summary);

    CLEANUP(output_file_release) struct output_file file = {.fd = -1};
    TRY(output_file_open(&file, path, 0666));
    TRY(file_write(file.fd, path, page_template, strlen(page_template)));
    TRY(file_write(file.fd, path, draft->blocks.data, draft->blocks.size));
    return output_file_commit(&file);
}

void draft_release(struct page_draft *draft)
{
    buffer_release(&draft->summary);
    buffer_release(&draft->blocks);
    columns_release(&draft->columns);
    free(draft->listing_of_function);
}
