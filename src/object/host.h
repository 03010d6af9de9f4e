/* The identity of the running kernel, and the code that it gives to processes. */
#pragma once

#include "arch/machine.h"
#include "base/buffer.h"
#include "base/error.h"
#include "sample/build_id.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define HOST_KALLSYMS "/proc/kallsyms"

/* The size is 0 where there is none. `module` is a name as in /proc/modules. */
struct build_id host_kernel_build_id(void);
struct build_id host_module_build_id(const char *module);

/* "[vdso]", "[vdso32]" or "[vdsox32]": the vdso of a process of type `process` on this kernel. */
const char *vdso_name(enum abi_type kernel, enum abi_type process);

/*
 * Fills an empty buffer with the vdso that processes of this type get. For a type other than
 * perch's own, this starts a child, which is stopped before its first instruction and reaped.
 */
struct error *host_vdso(enum abi_type abi, struct buffer *image);
