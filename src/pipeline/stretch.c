#include "pipeline/stretch.h"

#include "base/log.h"
#include "base/number.h"
#include "base/parallel.h"
#include "sample/record.h"

enum { MOST_STRETCH_BYTES = 64 << 10, PIECE_BYTES = 4 << 20, PREFETCH_BYTES = 2048 };
enum { PREFETCH_RECORDS = 12 };

struct survey {
    const struct stretch_finder *finder;
    struct span records;
    VECTOR(struct stretch) *found; /* by piece */
};

/* Takes samples that start before `stop` and end by `end`. */
static struct stretch measure(const struct stretch_finder *finder, const uint8_t *at,
                              const uint8_t *stop, const uint8_t *end)
{
    const size_t least_size = finder->time_offset + sizeof(uint64_t);
    const bool swap = finder->swap;
    struct stretch stretch = {at, .last_time = 1};
    stop = at + MIN(stop - at, MOST_STRETCH_BYTES);
    while (at < stop && (size_t)(end - at) >= least_size) {
        memory_prefetch((const void *)((uintptr_t)at + PREFETCH_BYTES));
        size_t size = load_u16(at + 6, swap);
        /* Large records tend to be of one size, which tells where later ones start. */
        memory_prefetch((const void *)((uintptr_t)at + PREFETCH_RECORDS * size + sizeof(uint64_t)));
        uint64_t time = load_u64(at + finder->time_offset, swap);
        if (load_u32(at, swap) != PERF_RECORD_SAMPLE || size < least_size ||
            size > (size_t)(end - at) || time < stretch.last_time || time == NO_TIME)
            break;
        if (!stretch.count++)
            stretch.first_time = time;
        stretch.last_time = time;
        at += size;
    }
    stretch.end = at;
    return stretch;
}

static void survey_piece(void *context, unsigned worker, size_t piece)
{
    const struct survey *survey = context;
    const uint8_t *at = survey->records.data + piece * PIECE_BYTES;
    const uint8_t *end = survey->records.data + survey->records.size;
    const uint8_t *stop = at + MIN(end - at, PIECE_BYTES);
    bool swap = survey->finder->swap;
    while (stop - at >= RECORD_HEADER_SIZE) {
        struct stretch stretch = measure(survey->finder, at, stop, end);
        if (stretch.count) {
            vector_push(&survey->found[piece], stretch);
            at = stretch.end;
            continue;
        }
        /* Step over what looks like another record, once samples have shown where records are. */
        size_t size = load_u16(at + 6, swap);
        bool is_record = survey->found[piece].count && load_u32(at, swap) < RECORD_TYPE_LIMIT &&
                         size >= RECORD_HEADER_SIZE && size <= (size_t)(end - at);
        at += is_record ? size : RECORD_HEADER_SIZE;
    }
    log_progress("Scanning", piece * PIECE_BYTES, survey->records.size);
}

void stretch_finder_look_ahead(struct stretch_finder *finder, struct span records, unsigned jobs)
{
    size_t piece_count = align_up(records.size, PIECE_BYTES) / PIECE_BYTES;
    if (jobs < 2 || piece_count < 2)
        return;
    struct survey survey = {finder, records};
    survey.found = NEW_ARRAY(__typeof__(*survey.found), piece_count);
    parallel_for(jobs, piece_count, survey_piece, &survey);
    for (size_t piece = 0; piece < piece_count; piece++) {
        VECTOR_FOR_EACH (stretch, &survey.found[piece])
            vector_push(&finder->ahead, *stretch);
        vector_release(&survey.found[piece]);
    }
    free(survey.found);
}

struct stretch stretch_finder_take(struct stretch_finder *finder, const uint8_t *at,
                                   const uint8_t *end)
{
    while (finder->passed < finder->ahead.count && finder->ahead.items[finder->passed].at < at)
        finder->passed++;
    if (finder->passed == finder->ahead.count)
        return measure(finder, at, end, end);
    const struct stretch *next = &finder->ahead.items[finder->passed];
    return next->at == at ? *next : measure(finder, at, next->at, end);
}
