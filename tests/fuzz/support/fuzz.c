#include "fuzz/support/fuzz.h"

#include <stdio.h>

#include "base/text.h"

void fuzz_require_printable(const char *text, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        at += text_printable_prefix(text + at, length - at);
        if (at < length && text[at] != '\n' && text[at] != '\t') {
            fprintf(stderr, "byte %zu of the text is the unprintable 0x%02hhx\n", at, text[at]);
            abort();
        }
    }
}

void fuzz_touch(struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at++)
        (void)*(const volatile uint8_t *)&bytes.data[at];
}

/* The leak of hwtrace/opencsd.h, which only GCC's sanitizer is told about. perch has no C++. */
const char *__lsan_default_suppressions(void); // NOLINT: the sanitizer chooses the name
const char *__lsan_default_suppressions(void)  // NOLINT
{
    return "leak:libstdc++";
}
