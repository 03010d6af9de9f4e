#include "pipeline/stack_builder.h"

struct stack_builder {
    struct resolver *resolver;
};

struct stack_builder *stack_builder_new(struct session *session, struct resolver *resolver)
{
    struct stack_builder *builder = NEW(struct stack_builder);
    builder->resolver = resolver;
    return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
    free(builder);
}

void stack_builder_build(struct stack_builder *builder, struct sample *sample)
{
    sample->stack_end = STACK_END_UNCHECKED;
    resolver_resolve_callchain(builder->resolver, sample);
}
