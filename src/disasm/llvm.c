#include "disasm/llvm.h"

#include <dlfcn.h>

#include "base/text.h"

enum { OLDEST_VERSION = 14, NEWEST_VERSION = 30, FIRST_WITH_MINOR_IN_NAME = 18 };

#define REMEDY \
    "install LLVM 14 or later (Debian and Ubuntu: apt install libllvm19, or any libllvmNN; " \
    "Fedora and Arch: llvm-libs), or set PERCH_LIBLLVM to the library's path"

static void *open_library(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

static void *open_version(unsigned version)
{
    AUTO_FREE char *name = version >= FIRST_WITH_MINOR_IN_NAME
                               ? text_format("libLLVM.so.%u.1", version)
                               : text_format("libLLVM-%u.so.1", version);
    AUTO_FREE char *upstream_name = text_format("libLLVM-%u.so", version);
    return open_library(name) ?: open_library(upstream_name);
}

static struct error *find_library(struct llvm *llvm)
{
    const char *chosen = getenv("PERCH_LIBLLVM");
    if (chosen && *chosen) {
        llvm->version = OLDEST_VERSION;
        llvm->library = open_library(chosen);
        return llvm->library ? NULL : error_new("cannot disassemble: %s; " REMEDY, dlerror());
    }
    for (llvm->version = NEWEST_VERSION; llvm->version >= OLDEST_VERSION; llvm->version--) {
        llvm->library = open_version(llvm->version);
        if (llvm->library)
            return NULL;
    }
    return error_new("cannot disassemble: libLLVM was not found; " REMEDY);
}

struct error *llvm_load(struct llvm *llvm)
{
    TRY(find_library(llvm));
    /* Only from version 16 on can the library say which it is. */
    void (*get_version)(unsigned *major, unsigned *minor, unsigned *patch) =
        dlsym(llvm->library, "LLVMGetVersion");
    if (get_version)
        get_version(&llvm->version, NULL, NULL);
    llvm->create = dlsym(llvm->library, "LLVMCreateDisasmCPUFeatures");
    llvm->set_options = dlsym(llvm->library, "LLVMSetDisasmOptions");
    llvm->decode = dlsym(llvm->library, "LLVMDisasmInstruction");
    llvm->dispose = dlsym(llvm->library, "LLVMDisasmDispose");
    if (!llvm->create || !llvm->set_options || !llvm->decode || !llvm->dispose)
        return error_new("cannot disassemble: the library has no LLVM disassembler; " REMEDY);
    return NULL;
}

void llvm_initialize_target(const struct llvm *llvm, const char *target)
{
    static const char *const parts[] = {"TargetInfo", "TargetMC", "Disassembler"};
    for (size_t i = 0; i < ARRAY_COUNT(parts); i++) {
        AUTO_FREE char *name = text_format("LLVMInitialize%s%s", target, parts[i]);
        void (*initialize)(void) = dlsym(llvm->library, name);
        if (initialize)
            initialize();
    }
}
