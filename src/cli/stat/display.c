#include <errno.h>
#include <fcntl.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/stat/values.h"

static struct error *open_file(struct stat_display *display, const char *path)
{
    const struct stat_values *values = display->values;
    if (values->appends) {
        int appended = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
        if (appended < 0)
            return error_system(errno, "%s: cannot create it", path);
        display->file = (struct output_file){appended, text_copy(path)};
    } else {
        TRY(output_file_open(&display->file, path, 0666));
    }
    int fd = display->printer.fd = display->file.fd;
    display->printer.name = path;
    char date[64];
    AUTO_FREE char *heading =
        text_format("# started on %s\n", ctime_r(&(time_t){time(NULL)}, date));
    return values->style.is_json ? NULL : file_write(fd, path, heading, strlen(heading));
}

struct error *stat_display_open(struct stat_display *display, const struct stat_values *values)
{
    *display = (struct stat_display){
        .values = values,
        .printer = {STDERR_FILENO, "standard error", values->style, values->clears_screen},
    };
    if (log_level() == LOG_QUIET) {
        display->printer.fd = -1;
    } else if (values->output && !text_equal(values->output, "-")) {
        return open_file(display, values->output);
    } else if (values->log_fd) {
        display->printer.fd = (int)values->log_fd;
        display->printer.name = "--log-fd";
        if (fcntl(display->printer.fd, F_GETFD) < 0)
            return error_system(errno, "--log-fd %u", values->log_fd);
    }
    return NULL;
}

/* People also get the ratios of the hardware events that they chose. Programs get perf's fields. */
static void choose_incidental_ratios(struct stat_display *display)
{
    const struct stat_style *style = &display->values->style;
    bool wants_all = style->shows_only_ratios && !display->values->ratios.count;
    bool is_text = !style->separator && !style->is_json && !style->shows_only_ratios;
    for (const struct ratio *ratio = ratios; ratio->name; ratio++) {
        if (wants_all || (is_text && ratio_is_of_hardware_events(ratio)))
            vector_push(&display->incidental_ratios, ratio);
    }
}

void stat_display_start(struct stat_display *display, struct stat_config config,
                        const struct stat_counts *counts, bool watches_all_threads)
{
    const struct stat_values *values = display->values;
    choose_incidental_ratios(display);
    struct stat_table_options options = {
        .config = config,
        .topology = &display->topology,
        .merges_core_types = values->merges_core_types,
        .hides_zeros = values->hides_zeros && !values->style.shows_only_ratios,
        .hides_idle_threads = watches_all_threads,
        .ratios = &values->ratios,
        .incidental_ratios = &display->incidental_ratios,
    };
    stat_table_init(&display->table, &options, counts);
    display->has_table = true;
}

struct error *stat_display_interval(struct stat_display *display, const struct stat_counts *counts)
{
    stat_table_add(&display->table, counts, true);
    struct error *error =
        stat_print_interval(&display->printer, &display->table, counts->elapsed_ns);
    stat_table_clear(&display->table);
    return error ?: output_file_commit(&display->file);
}

struct error *stat_display_result(struct stat_display *display, const struct stat_result *result)
{
    TRY(stat_print_result(&display->printer, &display->table, result));
    return output_file_commit(&display->file);
}

void stat_display_release(struct stat_display *display)
{
    output_file_release(&display->file);
    stat_printer_release(&display->printer);
    stat_table_release(&display->table);
    vector_release(&display->topology);
    vector_release(&display->incidental_ratios);
}
