#include "capture/record/kernel_symbols.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "linux/sysfs.h"

static void close_stream(FILE **stream)
{
    if (*stream)
        fclose(*stream);
}

/* Reads no further than it must. A hidden address is 0. */
bool kernel_find_symbol(const struct kernel *kernel, const char *name, struct kernel_range *range)
{
    AUTO_FREE char *path = text_format("%s/kallsyms", kernel->procfs);
    CLEANUP(close_stream) FILE *stream = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    *range = (struct kernel_range){0};
    while (stream && getline(&line, &capacity, stream) > 0) {
        char *rest;
        uint64_t address = strtoull(line, &rest, 16);
        if (range->start && address > range->start) {
            range->end = address;
            break;
        }
        const char *symbol = rest + MIN(strlen(rest), strlen(" T "));
        if (!range->start && text_starts_with(symbol, name) &&
            strchr("\t\n", symbol[strlen(name)])) {
            if (!address)
                break;
            *range = (struct kernel_range){address, address + 1};
        }
    }
    return range->start;
}

/* Only root sees these addresses; for others the size comes out as 1. */
static uint64_t code_size_in_iomem(const struct kernel *kernel)
{
    AUTO_FREE char *iomem = sysfs_text(kernel->procfs, "iomem");
    const char *line = iomem ? strstr(iomem, " : Kernel code\n") : NULL;
    if (!line)
        return 0;
    while (line > iomem && line[-1] != '\n')
        line--;
    uint64_t first, last;
    return sscanf(line, "%" SCNx64 "-%" SCNx64, &first, &last) == 2 ? last - first + 1 : 0;
}

const char *kernel_find_text(const struct kernel *kernel, struct kernel_range *range)
{
    /* Every architecture has _stext near the top of the list; _text may be absent. */
    struct kernel_range end;
    if (!kernel_find_symbol(kernel, "_stext", range))
        return NULL;
    uint64_t code_start = range->start, size = code_size_in_iomem(kernel);
    bool has_text = kernel_find_symbol(kernel, "_text", range);
    range->start = has_text ? range->start : code_start;
    if (size > 1)
        range->end = code_start + size;
    else
        range->end = kernel_find_symbol(kernel, "_etext", &end) ? end.start : UINT64_MAX;
    return has_text ? "_text" : "_stext";
}

/* False if the line is malformed or its address is hidden. */
static bool parse_module(const char *line, struct kernel_module *module)
{
    uint64_t size;
    *module = (struct kernel_module){0};
    if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, module->name, &size,
               &module->range.start) != 3)
        return false;
    module->range.end = module->range.start + size;
    return module->range.start;
}

void kernel_list_modules(const struct kernel *kernel, kernel_module_list *modules)
{
    AUTO_FREE char *text = sysfs_text(kernel->procfs, "modules");
    CLEANUP(text_list_release) text_list lines = {0};
    text_split(&lines, text ?: "", "\n");
    struct kernel_module module;
    VECTOR_FOR_EACH (line, &lines)
        if (parse_module(*line, &module))
            vector_push(modules, module);
}
