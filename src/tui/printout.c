#include "tui/printout.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"

enum { LONGEST_STEM = 200, MOST_PRINTOUTS = 10000 };

void printout_save(struct browser *browser, const char *stem, bool is_numbered,
                   const struct buffer *text)
{
    size_t length = strlen(stem);
    AUTO_FREE char *safe = text_copy(stem + (length > LONGEST_STEM ? length - LONGEST_STEM : 0));
    for (char *at = safe; *at; at++) {
        if (!isalnum((unsigned char)*at) && (*at != '.' || at == safe))
            *at = '_';
    }
    for (int number = is_numbered ? 0 : -1;; number++) {
        AUTO_FREE char *path = number < 0 ? text_copy(safe) : text_format("%s.%d", safe, number);
        AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && errno == EEXIST && number < MOST_PRINTOUTS)
            continue;
        struct error *error = fd < 0 ? error_system(errno, "%s: cannot be made", path)
                                     : file_write(fd, path, text->data, text->size);
        if (!browser_show_error(browser, error))
            browser_say(browser, "Saved as %s", path);
        return;
    }
}
