/* One line for each stack: "command;outermost;...;leaf period". */
#include "output/export/formats.h"

static void append_replacing(struct buffer *out, const char *name, char unwanted, char substitute)
{
    size_t start = out->size;
    buffer_text(out, name);
    if (!strchr(name, unwanted))
        return;
    for (char *at = out->data + start; at < out->data + out->size; at++)
        *at = (char)(*at == unwanted ? substitute : *at);
}

void folded_write(struct export_stream *out, const struct stack_set *set, uint32_t event)
{
    AUTO_VECTOR command_stacks stacks = stack_set_by_command(set, event);
    AUTO_VECTOR stack_path path = {0};
    CLEANUP(buffer_release) struct buffer frames = {0};
    AUTO_VECTOR VECTOR(size_t) sizes = {0}; /* by depth: of the text up to there */
    vector_push(&sizes, 0);
    VECTOR_FOR_EACH (stack, &stacks) {
        sizes.count = stack_path_move(&path, set, stack->node) + 1;
        frames.size = *vector_last(&sizes);
        while (sizes.count <= path.count) {
            buffer_char(&frames, ';');
            append_replacing(&frames, stack_function_of(set, path.items[sizes.count - 1])->name,
                             ';', ':');
            vector_push(&sizes, frames.size);
        }
        append_replacing(&out->bytes, stack->comm, ';', ':');
        buffer_append(&out->bytes, buffer_string(&frames), frames.size);
        buffer_char(&out->bytes, ' ');
        buffer_unsigned(&out->bytes, stack->weight.period, 0);
        buffer_char(&out->bytes, '\n');
        export_stream_drain(out);
    }
}
