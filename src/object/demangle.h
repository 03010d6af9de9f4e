/* Linkage names as their authors wrote them, in perf's spelling: C++ parameters, but no Rust
 * hashes. */
#pragma once

#include "base/memory.h"

/* For C++, Rust and OCaml. NULL if the name is not mangled; otherwise release it with free(). */
char *demangle(const char *name);
