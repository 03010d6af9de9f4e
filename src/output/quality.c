#include "output/quality.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/percent.h"
#include "base/text.h"

enum { MOST_SUMMARY_BINARIES = 5, COUNT_WIDTH = 12, SHARE_WIDTH = 9, DECIMALS = 4 };

/* Below this percentage, cut stacks and the gaps that every program and kernel has are not worth a
 * line. */
#define NOTABLE_PERCENT 1.0

/* A file that is missing or wrong is always worth a line, since nothing in it has a name. */
static bool is_notable(const struct quality *quality, const struct binary_quality *binary)
{
    enum object_problem problem = binary->object ? object_problem(binary->object) : OBJECT_USABLE;
    if (problem != OBJECT_USABLE && problem != OBJECT_STRIPPED && problem != OBJECT_NO_JIT_MAP)
        return true;
    /* Stray addresses are what cut stacks leave behind, and those have a line already. */
    VECTOR_FOR_EACH (cut, &quality->cuts) {
        if (!binary->object && text_equal(cut->problem.code, "no_frame_pointers"))
            return false;
    }
    return percent_of(binary->unnamed_frames, quality->frames) >= NOTABLE_PERCENT;
}

static void put_share(struct buffer *out, uint64_t part, uint64_t whole)
{
    double percent = percent_of(part, whole);
    if (percent < 0.1)
        buffer_text(out, "under 0.1%");
    else
        buffer_format(out, "%.1f%%", percent);
}

void quality_summary(struct buffer *out, const struct quality *quality)
{
    uint64_t lost = quality->lost_samples, taken = quality->samples + lost;
    if (quality->had_full_buffer || percent_of(lost, taken) >= NOTABLE_PERCENT) {
        put_share(out, lost, taken);
        buffer_format(out, " of samples were lost (%" PRIu64 "): %s\n", lost,
                      quality_loss_advice(quality));
    }
    VECTOR_FOR_EACH (cut, &quality->cuts) {
        if (percent_of(cut->count, quality->stacks) < NOTABLE_PERCENT)
            continue;
        put_share(out, cut->count, quality->stacks);
        buffer_format(out, " of stacks are cut short: %s\n", cut->problem.advice);
    }
    size_t notable = 0;
    VECTOR_FOR_EACH (binary, &quality->binaries) {
        if (!binary->unnamed_frames || !is_notable(quality, binary) ||
            ++notable > MOST_SUMMARY_BINARIES)
            continue;
        put_share(out, binary->unnamed_frames, quality->frames);
        buffer_format(out, " of frames have no name, in %s: %s\n", binary->name,
                      binary->problem.advice);
    }
    if (notable > MOST_SUMMARY_BINARIES)
        buffer_format(out, "%zu more binaries lack names; `perch report --quality` lists them\n",
                      notable - MOST_SUMMARY_BINARIES);
}

static void put_row(struct buffer *out, uint64_t count, uint64_t whole, const char *what,
                    const char *advice)
{
    buffer_unsigned(out, count, COUNT_WIDTH);
    percent_format(out, percent_of(count, whole), SHARE_WIDTH);
    buffer_format(out, "  %s%s%s\n", what, advice ? ": " : "", advice ? advice : "");
}

void quality_table(struct buffer *out, const struct quality *quality)
{
    uint64_t taken = quality->samples + quality->lost_samples;
    buffer_text(out, "Samples\n");
    put_row(out, quality->samples, taken, "recorded", NULL);
    put_row(out, quality->lost_samples, taken, "lost", quality_loss_advice(quality));

    if (quality->stacks) {
        buffer_text(out, "\nStacks\n");
        put_row(out, quality->complete_stacks, quality->stacks, "complete", NULL);
        put_row(out, quality->unchecked_stacks, quality->stacks, "as recorded, with no fault seen",
                NULL);
        VECTOR_FOR_EACH (cut, &quality->cuts)
            put_row(out, cut->count, quality->stacks, "cut short", cut->problem.advice);
    }

    buffer_text(out, "\nFrames\n");
    put_row(out, quality->frames - quality->unnamed_frames, quality->frames, "named", NULL);
    put_row(out, quality->unnamed_frames, quality->frames, "without a name", NULL);
    if (quality->unnamed_frames)
        buffer_text(out, "\nFrames without a name, by binary\n");
    VECTOR_FOR_EACH (binary, &quality->binaries) {
        if (binary->unnamed_frames)
            put_row(out, binary->unnamed_frames, quality->frames, binary->name,
                    binary->problem.advice);
    }
}

static void put_problem(struct json *json, struct quality_problem problem)
{
    json_string(json, "reason", problem.code);
    json_string(json, "advice", problem.advice);
}

static void put_stacks(struct json *json, const struct quality *quality)
{
    json_begin_object(json, "stacks");
    json_unsigned(json, "total", quality->stacks);
    json_unsigned(json, "complete", quality->complete_stacks);
    json_unsigned(json, "unchecked", quality->unchecked_stacks);
    json_begin_array(json, "cut");
    VECTOR_FOR_EACH (cut, &quality->cuts) {
        json_begin_object(json, NULL);
        json_unsigned(json, "count", cut->count);
        json_real(json, "percent", percent_of(cut->count, quality->stacks), DECIMALS);
        put_problem(json, cut->problem);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_frames(struct json *json, const struct quality *quality)
{
    json_begin_object(json, "frames");
    json_unsigned(json, "total", quality->frames);
    json_unsigned(json, "unnamed", quality->unnamed_frames);
    json_begin_array(json, "binaries");
    VECTOR_FOR_EACH (binary, &quality->binaries) {
        json_begin_object(json, NULL);
        json_string(json, "dso", binary->name);
        json_unsigned(json, "total", binary->frames);
        json_unsigned(json, "unnamed", binary->unnamed_frames);
        json_real(json, "percent", percent_of(binary->unnamed_frames, quality->frames), DECIMALS);
        put_problem(json, binary->problem);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void quality_json(struct json *json, const char *key, const struct quality *quality)
{
    uint64_t lost = quality->lost_samples;
    json_begin_object(json, key);
    json_begin_object(json, "samples");
    json_unsigned(json, "recorded", quality->samples);
    json_unsigned(json, "lost", lost);
    json_real(json, "percent", percent_of(lost, quality->samples + lost), DECIMALS);
    json_string(json, "advice", quality_loss_advice(quality));
    json_end_object(json);
    put_stacks(json, quality);
    put_frames(json, quality);
    json_end_object(json);
}

void quality_explain(struct session *session, struct quality_tally *tally)
{
    if (log_level() == LOG_QUIET)
        return;
    session_explain_damage(session);
    CLEANUP(quality_release) struct quality quality = quality_assess(session, tally);
    CLEANUP(buffer_release) struct buffer summary = {0};
    quality_summary(&summary, &quality);
    CLEANUP(text_list_release) text_list lines = {0};
    text_split(&lines, buffer_string(&summary), "\n");
    VECTOR_FOR_EACH (line, &lines)
        log_warning("%s", *line);
}
