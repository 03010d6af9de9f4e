/* Linkage names as their authors wrote them, in perf's spelling: no parameters and no hashes. */
#pragma once

#include "base/memory.h"

/* For C++, Rust and OCaml. NULL if the name is not mangled; otherwise release it with free(). */
char *demangle(const char *name);
