/* --kcore: a copy of the kernel's code as it runs, patches and all, for decoding hardware trace. */
#pragma once

#include "base/error.h"
#include "linux/kernel_interface.h"

/* Fails if this user cannot read it. */
struct error *kcore_check(const struct kernel *kernel);

/* Makes DIRECTORY/kcore_dir with kallsyms, modules, and a kcore that holds only code. */
struct error *kcore_copy(const struct kernel *kernel, const char *directory);
