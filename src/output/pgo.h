/* The text files of counted ranges and branches that optimizers read in place of a recording. */
#pragma once

#include "base/buffer.h"
#include "view/pgo_profile.h"

/* For `create_llvm_prof --profiler=text` and `create_gcov`. */
void pgo_write_autofdo(const struct pgo_profile *profile, struct buffer *out);

/* For `llvm-profgen --unsymbolized-profile`. */
void pgo_write_profgen(const struct pgo_profile *profile, struct buffer *out);

/* For `perf2bolt --pa` and `llvm-bolt --pa`. */
void pgo_write_bolt(const struct pgo_profile *profile, struct buffer *out);
