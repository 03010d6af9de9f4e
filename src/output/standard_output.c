#include "output/standard_output.h"

#include "base/file.h"

struct error *write_standard_output(void *context, const struct buffer *text)
{
    return file_write(STDOUT_FILENO, "standard output", text->data, text->size);
}
