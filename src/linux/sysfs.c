#include "linux/sysfs.h"

#include <ctype.h>
#include <dirent.h>

#include "base/file.h"
#include "base/number.h"

char *sysfs_text(const char *root, const char *format, ...)
{
    AUTO_FREE char *below = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *path = text_format("%s/%s", root, below);
    CLEANUP(buffer_release) struct buffer text = {0};
    CLEANUP(error_freep) struct error *error = file_read(path, &text);
    while (text.size && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return error ? NULL : text_copy(buffer_string(&text));
}

bool sysfs_number(uint64_t *value, const char *root, const char *format, ...)
{
    AUTO_FREE char *below = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *text = sysfs_text(root, "%s", below);
    return text && number_parse(text, value);
}

bool sysfs_cpus(cpu_list *cpus, const char *root, const char *format, ...)
{
    AUTO_FREE char *below = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *text = sysfs_text(root, "%s", below);
    CLEANUP(error_freep) struct error *error = text ? cpu_list_parse(cpus, text) : NULL;
    return text && !error;
}

bool sysfs_names(text_list *names, const char *root, const char *format, ...)
{
    AUTO_FREE char *below = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *path = text_format("%s/%s", root, below);
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            vector_push(names, text_copy(entries[i]->d_name));
        free(entries[i]);
    }
    return count >= 0;
}

struct error *sysfs_online_cpus(const char *root, cpu_list *cpus)
{
    if (!sysfs_cpus(cpus, root, "devices/system/cpu/online") || !cpus->count)
        return error_new("%s/devices/system/cpu/online: cannot read it; mount sysfs", root);
    return NULL;
}
