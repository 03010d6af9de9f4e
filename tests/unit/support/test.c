#include "support/test.h"

#include "base/hash.h"

void assert_ok(struct error *error)
{
    if (error)
        fail_msg("unexpected error: %s", error->message);
}

void assert_fails_with(struct error *error, const char *text)
{
    const char *message = error ? error->message : "success";
    if (!error || !strstr(message, text))
        fail_msg("expected an error with '%s', got: %s", text, message);
    error_free(error);
}

uint64_t test_random(uint64_t *seed)
{
    return hash_u64(++*seed);
}
