#include "output/script/line_head.h"

#include "base/number.h"
#include "base/quantity_text.h"
#include "output/script/quick_text.h"

enum { COMM_WIDTH = 16, COMPACT_COMM_WIDTH = 8, ID_WIDTH = 7, MISC_WIDTH = 6, PERIOD_WIDTH = 10 };

static void put_comm(struct buffer *out, const struct head_style *style,
                     const struct line_head *head)
{
    if (style->is_compact) {
        size_t end = out->size + COMPACT_COMM_WIDTH;
        buffer_padded(out, head->comm, COMPACT_COMM_WIDTH);
        out->size = end;
    } else {
        buffer_padded(out, head->comm, head->pads_comm ? COMM_WIDTH : 0);
    }
    buffer_char(out, ' ');
}

static void put_thread(struct buffer *out, const struct line_head *head)
{
    buffer_signed(out, head->fields & FIELD_PID ? head->pid : head->tid, ID_WIDTH);
    if (head->fields & FIELD_PID && head->fields & FIELD_TID) {
        buffer_char(out, '/');
        buffer_signed(out, head->tid, -ID_WIDTH);
    }
    buffer_char(out, ' ');
}

static void put_cpu(struct buffer *out, const struct head_style *style, uint32_t cpu)
{
    if (style->is_compact) {
        buffer_signed(out, (int32_t)cpu, 3);
        buffer_char(out, ' ');
    } else if (cpu == NO_CPU) {
        buffer_text(out, "[-01] ");
    } else {
        buffer_char(out, '[');
        buffer_zero_padded(out, cpu, 3);
        buffer_text(out, "] ");
    }
}

static void put_misc(struct buffer *out, uint16_t misc, uint32_t type)
{
    static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
        "", "K", "U", "H", "G", "g", "", "",
    };
    size_t end = out->size + MISC_WIDTH;
    buffer_text(out, modes[misc & PERF_RECORD_MISC_CPUMODE_MASK]);
    if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
        misc & PERF_RECORD_MISC_MMAP_DATA)
        buffer_char(out, 'M');
    if (type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC)
        buffer_char(out, 'E');
    if ((type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) &&
        misc & PERF_RECORD_MISC_SWITCH_OUT)
        buffer_text(out, misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
    buffer_repeat(out, ' ', end - out->size);
}

static size_t decimal_count(const struct head_style *style)
{
    return style->shows_nanoseconds ? 9 : 6;
}

size_t line_head_text(struct buffer *out, const struct head_style *style,
                      const struct line_head *head)
{
    field_set fields = head->fields;
    size_t decimals_at = 0;
    if (fields & FIELD_COMM)
        put_comm(out, style, head);
    if (fields & (FIELD_PID | FIELD_TID))
        put_thread(out, head);
    if (fields & FIELD_CPU)
        put_cpu(out, style, head->cpu);
    if (fields & FIELD_MISC)
        put_misc(out, head->misc, head->record_type);
    if (fields & FIELD_TIME_OF_DAY) {
        date_text(out, style->clock.time_of_day + (head->time - style->clock.sample_time),
                  style->shows_nanoseconds);
        buffer_char(out, ' ');
    }
    if (fields & FIELD_TIME) {
        seconds_text(out, head->shown_time, 5, style->shows_nanoseconds);
        decimals_at = out->size - decimal_count(style);
        buffer_text(out, ": ");
    }
    if (fields & FIELD_PERIOD) {
        buffer_unsigned(out, head->period, PERIOD_WIDTH);
        buffer_char(out, ' ');
    }
    if (fields & FIELD_EVENT) {
        buffer_padded(out, head->event->name, style->event_width);
        buffer_text(out, ": ");
    }
    return decimals_at;
}

static bool differs_only_in_decimals(const struct line_head *a, const struct line_head *b)
{
    return a->event == b->event && a->comm == b->comm && a->tid == b->tid && a->pid == b->pid &&
           a->cpu == b->cpu && (a->period == b->period || !(b->fields & FIELD_PERIOD)) &&
           (a->misc == b->misc || !(b->fields & FIELD_MISC)) && !(b->fields & FIELD_TIME_OF_DAY) &&
           a->shown_time / NANOSECONDS_PER_SECOND == b->shown_time / NANOSECONDS_PER_SECOND;
}

static void put_decimals(char *to, uint64_t time, bool shows_nanoseconds)
{
    uint32_t nanoseconds = (uint32_t)(time % NANOSECONDS_PER_SECOND);
    uint32_t groups[] = {nanoseconds / 1000000, nanoseconds / 1000 % 1000, nanoseconds % 1000};
    for (size_t i = 0; i < (shows_nanoseconds ? 3 : 2); i++) {
        *to++ = (char)('0' + groups[i] / 100);
        *to++ = (char)('0' + groups[i] / 10 % 10);
        *to++ = (char)('0' + groups[i] % 10);
    }
}

void head_cache_append(struct buffer *out, struct head_cache *cache, const struct head_style *style,
                       const struct line_head *head)
{
    uint32_t slot = (uint32_t)head->tid + head->cpu * 11 + head->event->index * 5;
    struct cached_head *cached = &cache->slots[slot % HEAD_CACHE_SLOTS];
    size_t start = out->size;
    if (UNLIKELY(!differs_only_in_decimals(&cached->head, head))) {
        cached->head = *head;
        cached->text.size = 0;
        cached->decimals_at = line_head_text(&cached->text, style, head);
        buffer_room(&cached->text, COPY_STEP);
    }
    append_with_slack(out, cached->text.data, cached->text.size);
    if (head->fields & FIELD_TIME && head->shown_time != cached->head.shown_time)
        put_decimals(out->data + start + cached->decimals_at, head->shown_time,
                     style->shows_nanoseconds);
}

void head_cache_release(struct head_cache *cache)
{
    for (size_t i = 0; i < HEAD_CACHE_SLOTS; i++)
        buffer_release(&cache->slots[i].text);
}
