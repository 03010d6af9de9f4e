/* perf knows JIT code only as ELF files with ordinary mappings, so a jitdump is turned into those.
 */
#pragma once

#include "object/store.h"
#include "perfdata/record_encoding.h"

/*
 * Writes jitted-PID-N.so for each piece of code, beside the jitdump or, if that is not on this
 * machine, in the current directory. Appends their mappings, stamped like the jitdump's own.
 */
struct error *jit_expand_dump(struct encoder encoder, struct object *object,
                              const struct mmap_record *announcement, struct record_stamp stamp);
