/* A debug-and-trace snapshot directory. */
#include "fuzz/support/folder.h"

static const char *const command_lines[] = {"script --itrace=i1ibe", "report --stdio", "script -D"};

const unsigned fuzz_variant_count = ARRAY_COUNT(command_lines);

void fuzz_one(struct span input, unsigned variant)
{
    folder_unpack(input, "snapshot.ini");
    folder_run("%s -i . --jobs 1", command_lines[variant]);
}
