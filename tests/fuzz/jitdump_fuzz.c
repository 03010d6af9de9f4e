#include "fuzz/support/fuzz.h"
#include "object/jitdump.h"

const unsigned fuzz_variant_count = 1;

static void touch_text(const char *text)
{
    fuzz_touch((struct span){(const uint8_t *)text, strlen(text)});
}

void fuzz_one(struct span input, unsigned variant)
{
    CLEANUP(jitdump_release) struct jitdump dump = {0};
    error_free(jitdump_parse(input, &dump));
    VECTOR_FOR_EACH (placement, &dump.placements) {
        const struct jit_code *code = &dump.codes.items[placement->code];
        fuzz_touch(code->bytes);
        touch_text(code->name);
        jitdump_find_code(&dump, code->offset + code->bytes.size);
        const struct jit_line *line = jitdump_find_line(&dump, code->offset + code->bytes.size / 2);
        if (line)
            touch_text(line->file);
    }
}
