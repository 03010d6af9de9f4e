#pragma once

#include "object/symbol_table.h"

/* Takes the entries over, makes a table of them, and looks up and names its symbols. */
void fuzz_use_symbols(symbol_entries *entries);
