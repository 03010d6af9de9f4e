#include "hwtrace/frames.h"

enum { FRAME_DATA_SIZE = FRAME_SIZE - 1 };

#define EVEN_LOW_BITS UINT64_C(0x0001000100010001)

static const uint8_t full_sync[] = {0xff, 0xff, 0xff, 0x7f};
static const uint8_t half_sync[] = {0xff, 0x7f};

static uint64_t frame_half(const uint8_t *frame, size_t half)
{
    return load_u64(frame + 8 * half, HOST_IS_BIG_ENDIAN);
}

static bool changes_id(const uint8_t *frame)
{
    return (frame_half(frame, 0) | frame_half(frame, 1)) & EVEN_LOW_BITS;
}

int frames_survey(struct span frames, struct trace_id_set *ids)
{
    int last = -1;
    for (size_t at = 0; at + FRAME_SIZE <= frames.size; at += FRAME_SIZE) {
        const uint8_t *frame = frames.data + at;
        if (!changes_id(frame))
            continue;
        for (size_t half = 0; half < 2; half++) {
            uint64_t word = frame_half(frame, half);
            for (uint64_t changes = word & EVEN_LOW_BITS; changes; changes &= changes - 1) {
                last = (int)(word >> __builtin_ctzll(changes) >> 1 & 0x7f);
                trace_id_set_add(ids, (unsigned)last);
            }
        }
    }
    return last;
}

/* Writes a whole frame's worth, of which the last byte means nothing. */
static void restore_low_bits(const uint8_t *frame, uint8_t *out)
{
    for (size_t half = 0; half < 2; half++) {
        uint64_t four_bits = frame[FRAME_DATA_SIZE] >> 4 * half & 15;
        uint64_t word =
            frame_half(frame, half) | (four_bits * UINT64_C(0x200040008001) & EVEN_LOW_BITS);
        if (HOST_IS_BIG_ENDIAN)
            word = __builtin_bswap64(word);
        memcpy(out + 8 * half, &word, sizeof word);
    }
}

static uint8_t *extract_mixed(const uint8_t *frame, unsigned *id, unsigned wanted, uint8_t *out)
{
    for (unsigned at = 0; at < FRAME_SIZE; at += 2) {
        unsigned flag = frame[FRAME_DATA_SIZE] >> at / 2 & 1, next_owner = *id;
        if (frame[at] & 1) {
            *id = frame[at] >> 1;
            /* The flag delays the change by one byte. */
            next_owner = flag ? next_owner : *id;
        } else {
            *out = (uint8_t)(frame[at] | flag);
            out += *id == wanted;
        }
        *out = frame[at + 1];
        out += next_owner == wanted && at + 1 < FRAME_DATA_SIZE;
    }
    return out;
}

unsigned frames_extract(struct span frames, unsigned id, unsigned wanted, struct buffer *bytes)
{
    uint8_t *start = (uint8_t *)buffer_room(bytes, frames.size), *out = start;
    for (size_t at = 0; at + FRAME_SIZE <= frames.size; at += FRAME_SIZE) {
        const uint8_t *frame = frames.data + at;
        if (changes_id(frame)) {
            out = extract_mixed(frame, &id, wanted, out);
        } else if (id == wanted) {
            restore_low_bits(frame, out);
            out += FRAME_DATA_SIZE;
        }
    }
    bytes->size += (size_t)(out - start);
    return id;
}

size_t frames_find_barrier(struct span frames)
{
    const uint64_t two_syncs = UINT64_C(0x7fffffff7fffffff);
    for (size_t at = 0; at + FRAME_SIZE <= frames.size; at += FRAME_SIZE) {
        const uint8_t *frame = frames.data + at;
        if (frame_half(frame, 0) == two_syncs && frame_half(frame, 1) == two_syncs)
            return at;
    }
    return frames.size;
}

void frames_from_port(struct span capture, struct buffer *frames)
{
    const uint8_t *first =
        capture.size ? memmem(capture.data, capture.size, full_sync, sizeof full_sync) : NULL;
    if (!first)
        return;
    size_t start = frames->size;
    for (size_t at = (size_t)(first - capture.data); at + sizeof half_sync <= capture.size;) {
        const uint8_t *next = capture.data + at;
        if (capture.size - at >= sizeof full_sync && !memcmp(next, full_sync, sizeof full_sync)) {
            frames->size -= (frames->size - start) % FRAME_SIZE; /* a frame starts after it */
            at += sizeof full_sync;
            continue;
        }
        if (memcmp(next, half_sync, sizeof half_sync) != 0)
            buffer_append(frames, next, sizeof half_sync);
        at += sizeof half_sync;
    }
}
