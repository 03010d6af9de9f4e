/* cmocka with the headers that it needs, and what every unit test uses. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"

#define TEST(function) cmocka_unit_test(function)

#define TEST_MAIN(...) \
    int main(void) \
    { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

void assert_ok(struct error *error);

/* The operation failed, with `text` in its message. Frees the error. */
void assert_fails_with(struct error *error, const char *text);

/* The next number of a seeded sequence, for property tests. */
uint64_t test_random(uint64_t *seed);
