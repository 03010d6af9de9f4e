/* Makes a sample's frames from whatever it holds: a call chain, registers and a stack copy, LBR. */
#pragma once

#include "pipeline/resolver.h"

/* One for each worker. */
struct stack_builder *stack_builder_new(struct session *session, struct resolver *resolver);
void stack_builder_free(struct stack_builder *builder);

/* Sets `frames`, `frame_count` and `stack_end`. They are valid until the next call. */
void stack_builder_build(struct stack_builder *builder, struct sample *sample);
