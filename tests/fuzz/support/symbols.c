#include "fuzz/support/symbols.h"

#include "fuzz/support/fuzz.h"

void fuzz_use_symbols(symbol_entries *entries)
{
    CLEANUP(symbol_table_release)
    struct symbol_table table = {.demangles = true, .entries = *entries};
    *entries = (symbol_entries){0};
    symbol_table_finish(&table);
    for (size_t i = 0; i < table.groups.count; i++) {
        const struct symbol *symbol = symbol_table_at(&table, i);
        fuzz_require_printable(symbol_name(symbol), strlen(symbol_name(symbol)));
        symbol_table_find(&table, symbol->start - 1);
        const struct symbol *next = symbol_table_find(&table, symbol->end);
        if (next && (symbol->end < next->start || symbol->end >= next->end))
            abort();
    }
}
