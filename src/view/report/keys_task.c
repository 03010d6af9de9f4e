/* Keys about who ran, where and when. */
#include <ctype.h>

#include "base/number.h"
#include "base/quantity_text.h"
#include "view/report/report.h"

enum { TIME_WIDTH = 12, NANOSECOND_TIME_WIDTH = 16 };

static void describe_comm(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    buffer_text(text, input->context->comm);
}

static void describe_comm_without_digits(const struct key_input *input, struct buffer *text,
                                         struct cell *cell)
{
    bool in_number = false;
    for (const char *at = input->context->comm; *at; at++) {
        bool is_digit = isdigit((unsigned char)*at);
        if (!is_digit)
            buffer_char(text, *at);
        else if (!in_number)
            buffer_text(text, "<N>");
        in_number = is_digit;
    }
}

/* A thread is one row however it was renamed, under its last name. */
static void describe_thread(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    const struct profile_context *context = input->context;
    struct thread_id thread = {context->pid,
                               input->column->key->index ? context->pid : context->tid};
    struct task task = timeline_find(input->report->session->timeline, thread, LAST_MOMENT).task;
    buffer_signed(text, thread.tid, 7);
    buffer_char(text, ':');
    buffer_text(text, task.comm);
    cell->margin = (uint32_t)strspn(buffer_string(text), " ");
    cell->rank = (uint32_t)thread.tid;
}

static void describe_cpu(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    cell->rank = input->context->cpu;
    if (input->context->cpu == NO_CPU)
        buffer_text(text, "-001");
    else
        buffer_zero_padded(text, cell->rank, 3);
    cell->width = (uint32_t)text->size;
}

static void describe_time(const struct key_input *input, struct buffer *text, struct cell *cell)
{
    uint64_t time = cell->rank = time_or_zero(input->context->time);
    bool nanoseconds = input->report->options.nanoseconds;
    seconds_text(text, time, 0, nanoseconds);
    cell->width = MAX((uint32_t)text->size, nanoseconds ? NANOSECOND_TIME_WIDTH : TIME_WIDTH);
}

const struct report_key task_keys[] = {
    {"pid", "    Pid:Command", KEY_OF_CONTEXT, describe_thread, PROFILE_THREAD},
    {"comm", "Command", KEY_OF_CONTEXT, describe_comm, PROFILE_COMM},
    {"comm_nodigit", "CommandNoDigit", KEY_OF_CONTEXT, describe_comm_without_digits, PROFILE_COMM},
    {"tgid", "   Tgid:Command", KEY_OF_CONTEXT, describe_thread, PROFILE_THREAD, .index = 1},
    {"cpu", "CPU", KEY_OF_CONTEXT, describe_cpu, PROFILE_CPU},
    {"time", "Time", KEY_OF_CONTEXT, describe_time, PROFILE_TIME, .is_ragged = true},
    {0},
};
