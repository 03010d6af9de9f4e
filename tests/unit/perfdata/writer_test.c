#include "perfdata/writer.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/record_reader.h"
#include "support/test.h"

struct trial {
    int fd;
    struct writer *writer;
    struct buffer records; /* all that were appended */
    bool swap;
    uint64_t seed;
};

static void trial_release(struct trial *trial)
{
    writer_free(trial->writer);
    buffer_release(&trial->records);
    close(trial->fd);
}

static struct trial start_trial(struct writer_options options, uint64_t config3)
{
    uint64_t id = 77;
    struct event event = {
        .attr = {.type = 4, .config3 = config3, .precise_ip = 2, .sample_type = PERF_SAMPLE_IP},
        .name = "chosen-name",
        .ids = {&id, 1},
    };
    options.fd = memfd_create("recording", MFD_CLOEXEC);
    options.name = "recording";
    struct trial trial = {options.fd, writer_new(options), .swap = options.swap, .seed = 5};
    encode_feature_text(writer_feature(trial.writer, FEATURE_HOSTNAME), "early");
    assert_ok(writer_start(trial.writer, &(event_list){(struct event *[]){&event}, 1}));
    return trial;
}

/* Random words do not compress, so they fill many containers. */
static struct error *append_samples(struct trial *trial, size_t count)
{
    struct encoder encoder = {&trial->records, trial->swap};
    size_t first = trial->records.size;
    while (count--) {
        size_t start = encode_record_begin(encoder, PERF_RECORD_SAMPLE, 0);
        for (uint64_t left = 1 + test_random(&trial->seed) % 30; left--;)
            encode_u64(encoder, test_random(&trial->seed));
        encode_record_end(encoder, start);
    }
    return writer_append(trial->writer, trial->records.data + first, trial->records.size - first);
}

static struct recording *reopen(const struct trial *trial)
{
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", trial->fd);
    struct recording *recording;
    assert_ok(recording_open(path, &recording));
    return recording;
}

/* Checks that the samples are the first of those appended, and returns how many bytes they are. */
static size_t read_samples(const struct trial *trial, struct recording *recording)
{
    size_t size = 0;
    for (;;) {
        struct record_batch batch;
        assert_ok(record_reader_peek(recording->reader, &batch));
        if (!batch.bytes.size)
            return size;
        struct record record = record_at(batch.bytes.data, recording->swap);
        if (record.type == PERF_RECORD_SAMPLE) {
            assert_true(size + record.bytes.size <= trial->records.size);
            assert_memory_equal(record.bytes.data, trial->records.data + size, record.bytes.size);
            size += record.bytes.size;
        }
        record_reader_consume(recording->reader, &batch, record.bytes.size);
    }
}

static void every_format_reads_back(void **state)
{
    for (unsigned choice = 0; choice < 8; choice++) {
        CLEANUP(trial_release)
        struct trial trial =
            start_trial((struct writer_options){.is_pipe_format = choice & 1,
                                                .swap = choice & 2,
                                                .compression_level = !!(choice & 4)},
                        0);
        assert_ok(append_samples(&trial, 6000));
        assert_ok(append_samples(&trial, 1));
        assert_ok(writer_finish(trial.writer));
        CLEANUP(recording_freep) struct recording *recording = reopen(&trial);
        assert_int_equal(read_samples(&trial, recording), trial.records.size);
        assert_null(recording->reader->warning);
        assert_int_equal(recording->swap, trial.swap);
    }
}

static void the_header_has_the_smallest_attr_and_late_features(void **state)
{
    for (uint64_t config3 = 0; config3 < 2; config3++) {
        CLEANUP(trial_release)
        struct trial trial = start_trial((struct writer_options){.swap = config3}, config3);
        encode_feature_text(writer_feature(trial.writer, FEATURE_OS_RELEASE), "late");
        assert_ok(writer_finish(trial.writer));
        CLEANUP(recording_freep) struct recording *recording = reopen(&trial);
        const struct event *event = recording->events.items[0];
        assert_int_equal(event->attr.size, config3 ? 136 : 128);
        assert_int_equal(event->attr.config3, config3);
        assert_int_equal(event->attr.precise_ip, 2);
        assert_int_equal(event->ids.items[0], 77);
        assert_string_equal(event->name, "chosen-name");
        assert_string_equal(recording->hostname, "early");
        assert_string_equal(recording->os_release, "late");
        assert_null(recording->reader->warning);
    }
}

static void a_file_is_readable_between_any_two_calls(void **state)
{
    CLEANUP(trial_release) struct trial trial = start_trial((struct writer_options){0}, 0);
    for (size_t step = 0; step < 20; step++) {
        assert_ok(append_samples(&trial, step + 1));
        CLEANUP(recording_freep) struct recording *recording = reopen(&trial);
        assert_int_equal(read_samples(&trial, recording), trial.records.size);
        assert_non_null(recording->reader->warning);
        assert_string_equal(recording->hostname, "early");
    }
}

static void a_failed_write_keeps_the_whole_records(void **state)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t limit = 3000; limit < 6000; limit += 37) {
        CLEANUP(trial_release) struct trial trial = start_trial((struct writer_options){0}, 0);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
        struct error *error = NULL;
        while (!error)
            error = append_samples(&trial, 3);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_fails_with(error, "recording: cannot write");
        CLEANUP(recording_freep) struct recording *recording = reopen(&trial);
        assert_true(recording->data_offset + read_samples(&trial, recording) > limit - 300);
        assert_string_equal(recording->hostname, "early");
    }
}

TEST_MAIN(TEST(every_format_reads_back), TEST(the_header_has_the_smallest_attr_and_late_features),
          TEST(a_file_is_readable_between_any_two_calls),
          TEST(a_failed_write_keeps_the_whole_records))
