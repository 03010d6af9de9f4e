/* Runs a target on the files that its arguments name, without libFuzzer. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz/support/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "replaying %s\n", argv[i]);
        CLEANUP(file_unmap) struct span file = {0};
        CLEANUP(error_freep) struct error *error = file_map(argv[i], &file);
        if (error) {
            fprintf(stderr, "%s\n", error->message);
            return EXIT_FAILURE;
        }
        /* On the heap, the sanitizer knows where the input ends. */
        AUTO_FREE uint8_t *copy = memory_copy(file.data, file.size);
        for (unsigned variant = 0; variant < fuzz_variant_count; variant++)
            fuzz_one((struct span){copy, file.size}, variant);
    }
    return EXIT_SUCCESS;
}
