/*
 * Works out which address each instruction of a function refers to. A register counts as known
 * only if it holds the same constant on every path that leads there.
 */
#pragma once

#include "disasm/function_code.h"

/* Fills in the items' references and literals. RISC-V's auipc and jalr become a direct branch. */
void references_resolve(struct function_code *code);
