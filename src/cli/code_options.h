/* The options of the commands that show source text or disassembly. */
#pragma once

#include "cli/options.h"
#include "dwarf/source_text.h"

/* --source-dir and --source-map fill a struct source_text_options. */
extern const struct option_spec source_options[];
void source_options_release(struct source_text_options *options);

/* Adds the argument to a text_list. */
option_callback option_add_text;

/* -M sets a bool, for Intel's syntax. */
extern const struct option_spec syntax_options[];
