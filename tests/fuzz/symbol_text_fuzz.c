/* kallsyms and JIT maps. */
#include "fuzz/support/fuzz.h"
#include "fuzz/support/symbols.h"
#include "object/symbol_text.h"

const unsigned fuzz_variant_count = 1;

void fuzz_one(struct span input, unsigned variant)
{
    CLEANUP(kallsyms_release) struct kallsyms kallsyms = {0};
    kallsyms_parse(input, "_text", &kallsyms);
    fuzz_use_symbols(&kallsyms.core);
    VECTOR_FOR_EACH (module, &kallsyms.modules)
        fuzz_use_symbols(&module->entries);

    symbol_entries jit_code = {0};
    jit_map_parse(input, &jit_code);
    fuzz_use_symbols(&jit_code);
}
