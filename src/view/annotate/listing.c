#include "view/annotate/listing_parts.h"

#include "base/number.h"
#include "base/percent.h"

enum { LARGEST_FUNCTION_MIB = 4 };

const char *listing_kind_name(enum listing_kind kind)
{
    static const char *const names[] = {
        [LISTING_JUMP] = "jump",
        [LISTING_CALL] = "call",
        [LISTING_TAIL_CALL] = "tail_call",
        [LISTING_RETURN] = "return",
        [LISTING_INDIRECT_JUMP] = "indirect_jump",
        [LISTING_INDIRECT_CALL] = "indirect_call",
        [LISTING_SYSCALL] = "syscall",
        [LISTING_DATA] = "data",
    };
    return names[kind];
}

void listing_format_instruction(struct buffer *out, const struct listing_instruction *instruction)
{
    const struct listing_target *target = &instruction->target;
    buffer_text(out, instruction->text);
    if (!listing_has_target(instruction))
        return;
    if (target->has_address) {
        buffer_text(out, " 0x");
        buffer_hex(out, target->address, 0);
    }
    if (target->symbol) {
        buffer_text(out, " <");
        code_name_format(out, target->symbol, target->symbol_offset);
        buffer_char(out, '>');
    }
}

double listing_percent(const struct listing *listing, struct percent_type type,
                       const struct code_weight *weights, size_t column)
{
    struct code_weight whole =
        type.is_global ? listing->counts->columns.items[column].total : listing->totals[column];
    return type.counts_samples ? percent_of(weights[column].samples, whole.samples)
                               : percent_of(weights[column].period, whole.period);
}

static const char *remedy_for(struct object *object)
{
    switch (object_kind(object)) {
    case OBJECT_KERNEL:
    case OBJECT_MODULE:
    case OBJECT_KERNEL_CODE:
        return "give --vmlinux, or record with --kcore, or run as root on the kernel that was "
               "recorded";
    case OBJECT_ANONYMOUS:
        return "a JIT map holds no code, so have the runtime write a jitdump";
    default:
        return object_problem_text(object)
                   ?: "give --symfs, or add the binary with `perch buildid-cache --add`";
    }
}

struct error *listing_check(const struct code_function *function)
{
    struct object *object = function->object;
    size_t size = MIN(object_code(object, function->start).size, function->end - function->start);
    if (!size)
        return error_new("%s: its code was not found; %s", object_short_name(object),
                         remedy_for(object));
    if (object_instruction_set(object, function->start) == ISA_UNKNOWN)
        return error_new("%s: perch cannot disassemble this architecture",
                         object_short_name(object));
    if (size > LARGEST_FUNCTION_MIB << 20)
        return error_new("%s: a function of more than %d MiB is too large to list",
                         object_short_name(object), LARGEST_FUNCTION_MIB);
    return NULL;
}

struct listing *listing_new(const struct listing_context *context, unsigned worker,
                            const struct code_function *function)
{
    struct listing *listing = NEW(struct listing);
    listing->function = *function;
    listing->counts = context->counts;
    listing->name = code_function_name(function, &listing->arena);
    listing->totals = listing_new_weights(listing);

    CLEANUP(function_code_release) struct function_code code;
    function_code_decode(&code, function->object, function->start, function->end,
                         context->disassembler, worker, &listing->arena);
    listing_add_instructions(listing, &code);
    listing_add_counts(listing, &code);
    if (context->wants_lines)
        listing_add_lines(listing, &code, context->source_texts);
    return listing;
}

void listing_free(struct listing *listing)
{
    VECTOR_FOR_EACH (instruction, &listing->instructions)
        vector_release(&instruction->flow.targets);
    vector_release(&listing->instructions);
    vector_release(&listing->lines);
    arena_release(&listing->arena);
    free(listing);
}
