/* The OpenCSD library's C interface. */
#pragma once

/* arch/machine.h has a constant of this name too. */
#define ARCH_UNKNOWN OPENCSD_ARCH_UNKNOWN
#include <opencsd/c_api/opencsd_c_api.h>
#undef ARCH_UNKNOWN

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

/* OpenCSD 1.3.3 never frees the 32 bytes in which it keeps the callback, and no caller can. */
static inline void opencsd_set_output(dcd_tree_handle_t tree, FnTraceElemIn take, void *context)
{
    __lsan_disable();
    ocsd_dt_set_gen_elem_outfn(tree, take, context);
    __lsan_enable();
}
