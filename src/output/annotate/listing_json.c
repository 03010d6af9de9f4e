#include "output/annotate/listing_json.h"

#include "output/branch_sites.h"

static void write_null(struct json *json, const char *key)
{
    json_string(json, key, NULL);
}

static void write_target(const struct listing_target *target, struct json *json,
                         struct buffer *scratch)
{
    if (target->has_address)
        json_address(json, "target", target->address);
    else
        write_null(json, "target");
    scratch->size = 0;
    code_name_format(scratch, target->symbol, target->symbol_offset);
    json_string(json, "target_symbol", target->symbol ? buffer_string(scratch) : NULL);
}

static void write_source(const struct source_chain *chain, struct json *json)
{
    if (!chain) {
        write_null(json, "file");
        write_null(json, "line");
        return;
    }
    json_string(json, "file", chain->frames[0].file);
    json_unsigned(json, "line", chain->frames[0].line);
    if (chain->count < 2)
        return;
    json_begin_array(json, "inlined");
    for (size_t i = 0; i + 1 < chain->count; i++)
        json_string(json, NULL, chain->frames[i].function);
    json_end_array(json);
}

static void write_weights(const struct listing *listing, const struct code_weight *weights,
                          struct json *json)
{
    size_t columns = listing->counts->columns.count;
    uint64_t samples = 0;
    for (size_t column = 0; column < columns; column++)
        samples += weights[column].samples;
    json_unsigned(json, "samples", samples);
    if (columns < 2 || !samples)
        return;
    json_begin_array(json, "events");
    for (size_t column = 0; column < columns; column++) {
        json_begin_object(json, NULL);
        json_string(json, "name", listing->counts->columns.items[column].name);
        json_unsigned(json, "samples", weights[column].samples);
        json_unsigned(json, "period", weights[column].period);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_flow(const struct listing *listing, const struct listing_instruction *instruction,
                       struct json *json)
{
    const struct listing_flow *flow = &instruction->flow;
    if (listing->has_executions)
        json_unsigned(json, "executions", flow->executions);
    if (listing->has_executions && instruction->is_conditional &&
        instruction->kind != LISTING_PLAIN)
        json_unsigned(json, "taken", flow->taken);
    if (flow->leaving.judged)
        json_unsigned(json, "mispredicted", flow->leaving.mispredicted);
    if (flow->leaving.timed)
        json_real(json, "cycles", branch_tally_mean_cycles(&flow->leaving), 2);
    if (flow->instructions_per_cycle > 0)
        json_real(json, "ipc", flow->instructions_per_cycle, 2);
    if (flow->targets.count)
        branch_targets_write_json(&flow->targets, json);
}

void listing_write_json(const struct listing *listing, struct json *json)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    json_begin_object(json, NULL);
    json_string(json, "symbol", listing->name);
    json_string(json, "dso", object_short_name(listing->function.object));
    json_begin_array(json, "instructions");
    VECTOR_FOR_EACH (instruction, &listing->instructions) {
        json_begin_object(json, NULL);
        json_address(json, "address", instruction->address);
        text.size = 0;
        listing_format_instruction(&text, instruction);
        if (instruction->comment) {
            buffer_text(&text, " // ");
            buffer_text(&text, instruction->comment);
        }
        json_string(json, "text", buffer_string(&text));
        write_weights(listing, instruction->weights, json);
        json_string(json, "kind", listing_kind_name(instruction->kind));
        write_target(&instruction->target, json, &text);
        write_source(instruction->source, json);
        write_flow(listing, instruction, json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}
