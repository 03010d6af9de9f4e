#include "base/parallel.h"
#include "base/sequencer.h"
#include "support/test.h"

enum { JOBS = 5, PIECE_COUNT = 2000 };

static struct error *collect(void *context, const struct buffer *piece)
{
    buffer_append(context, piece->data, piece->size);
    return NULL;
}

static struct error *fail_once_started(void *context, const struct buffer *piece)
{
    return ++*(int *)context == 3 ? error_new("disk full") : NULL;
}

static void submit_number(void *context, unsigned worker, size_t index)
{
    CLEANUP(buffer_release) struct buffer piece = {0};
    buffer_unsigned(&piece, index, 6);
    sequencer_submit(context, index, &piece);
}

static void pieces_are_written_in_order(void **state)
{
    CLEANUP(buffer_release) struct buffer written = {0};
    CLEANUP(buffer_release) struct buffer expected = {0};
    struct sequencer *sequencer = sequencer_new(JOBS, collect, &written);
    parallel_for(JOBS, PIECE_COUNT, submit_number, sequencer);
    assert_ok(sequencer_finish(sequencer));
    for (int number = 0; number < PIECE_COUNT; number++)
        buffer_format(&expected, "%6d", number);
    assert_string_equal(buffer_string(&written), buffer_string(&expected));
}

static void nothing_is_written_after_a_failure(void **state)
{
    int writes = 0;
    struct sequencer *sequencer = sequencer_new(JOBS, fail_once_started, &writes);
    parallel_for(JOBS, PIECE_COUNT, submit_number, sequencer);
    assert_fails_with(sequencer_finish(sequencer), "disk full");
    assert_int_equal(writes, 3);
}

TEST_MAIN(TEST(pieces_are_written_in_order), TEST(nothing_is_written_after_a_failure))
