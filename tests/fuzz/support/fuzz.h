/*
 * A fuzz target is a file NAME_fuzz.c that defines the two things below; its inputs are in
 * corpus/NAME. Under libFuzzer an input's hash picks one variant, and a replay runs them all.
 */
#pragma once

#include "base/cursor.h"

void fuzz_one(struct span input, unsigned variant);
extern const unsigned fuzz_variant_count;

/* Aborts unless the text is well-formed UTF-8 whose only control characters are LF and tab. */
void fuzz_require_printable(const char *text, size_t length);

/* Reads every byte, so that a span that reaches outside its memory is noticed. */
void fuzz_touch(struct span bytes);
