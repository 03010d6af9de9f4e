#include "output/standard_output.h"

#include <fcntl.h>

#include "base/file.h"

enum { PIPE_BYTES = 1 << 20 }; /* the most that Linux allows an ordinary user by default */

struct error *write_standard_output(void *context, const struct buffer *text)
{
    return file_write(STDOUT_FILENO, "standard output", text->data, text->size);
}

void widen_standard_output(void)
{
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
}
