/* perf's names for what a branch stack's entry says of itself. "" where it says nothing. */
#pragma once

#include "sample/branch.h"

const char *branch_type_label(struct branch_info info);
const char *branch_speculation_label(struct branch_info info);
