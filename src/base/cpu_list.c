#include "base/cpu_list.h"

#include "base/number.h"
#include "base/text.h"

static size_t place_of(const cpu_list *list, int cpu)
{
    return PARTITION_POINT(i, list->count, list->items[i] < cpu);
}

bool cpu_list_contains(const cpu_list *list, int cpu)
{
    size_t at = place_of(list, cpu);
    return at < list->count && list->items[at] == cpu;
}

void cpu_list_add(cpu_list *list, int cpu)
{
    if (cpu_list_contains(list, cpu))
        return;
    size_t at = place_of(list, cpu);
    vector_push(list, cpu);
    memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof cpu);
    list->items[at] = cpu;
}

void cpu_list_add_all(cpu_list *list, const cpu_list *more)
{
    VECTOR_FOR_EACH (cpu, more)
        cpu_list_add(list, *cpu);
}

struct error *cpu_list_parse(cpu_list *list, const char *text)
{
    CLEANUP(text_list_release) text_list ranges = {0};
    text_split(&ranges, text, ",");
    VECTOR_FOR_EACH (range, &ranges) {
        char *dash = strchr(*range, '-');
        if (dash)
            *dash = '\0';
        uint64_t first, last;
        if (!number_parse(*range, &first) || !number_parse(dash ? dash + 1 : *range, &last) ||
            first > last || last >= CPU_LIMIT)
            return error_new("'%s' is not a list of CPUs such as 0-3,8, up to %d", text,
                             CPU_LIMIT - 1);
        for (uint64_t cpu = first; cpu <= last; cpu++)
            cpu_list_add(list, (int)cpu);
    }
    return NULL;
}

void cpu_list_format(const cpu_list *list, struct buffer *out)
{
    for (size_t first = 0, last = 0; first < list->count; first = ++last) {
        while (last + 1 < list->count && list->items[last + 1] == list->items[last] + 1)
            last++;
        buffer_format(out, first ? ",%d" : "%d", list->items[first]);
        if (last > first)
            buffer_format(out, "-%d", list->items[last]);
    }
}
