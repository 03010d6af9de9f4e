#include <ctype.h>

#include "base/text.h"
#include "tracepoint/expression.h"

static const struct expression *keep(struct tracepoints *owner, struct expression expression)
{
    return arena_copy(&owner->arena, &expression, sizeof expression);
}

static const struct expression *field_expression(struct tracepoints *owner, struct expression form,
                                                 const struct tep_format_field *field)
{
    if (!field)
        return NULL;
    form.offset = (uint32_t)field->offset;
    form.size = form.size ? form.size : (uint32_t)field->size;
    form.is_relative = field->flags & TEP_FIELD_IS_RELATIVE;
    return keep(owner, form);
}

/* The library binds most fields only when it first prints them. */
static const struct tep_format_field *find_field(const struct compiler *compiler, const char *name)
{
    return name ? tep_find_any_field(compiler->event, name) : NULL;
}

/* As in the library, a cast cuts a number short and never extends its sign. */
static const struct expression *cast_to(struct tracepoints *owner, const char *type,
                                        const struct expression *value)
{
    static const struct {
        const char *type;
        uint64_t mask;
    } casts[] = {
        {"u8", UINT8_MAX},   {"s8", UINT8_MAX},   {"char", UINT8_MAX},
        {"u16", UINT16_MAX}, {"s16", UINT16_MAX}, {"short", UINT16_MAX},
        {"u32", UINT32_MAX}, {"s32", UINT32_MAX}, {"int", UINT32_MAX},
    };
    if (text_starts_with(type, "unsigned "))
        type += strlen("unsigned ");
    for (size_t i = 0; value && i < ARRAY_COUNT(casts); i++) {
        if (text_equal(type, casts[i].type)) {
            struct expression mask = {EXPRESSION_CONSTANT, .number = casts[i].mask};
            return keep(owner, (struct expression){EXPRESSION_OPERATION, '&', .left = value,
                                                   .right = keep(owner, mask)});
        }
    }
    return value;
}

static const struct expression *compile_element(const struct compiler *compiler,
                                                const struct tep_print_arg_op *operation)
{
    const struct tep_print_arg *array = operation->left;
    const struct tep_format_field *field = NULL;
    if (array && array->type == TEP_PRINT_FIELD)
        field = find_field(compiler, array->field.name);
    struct expression element = {EXPRESSION_ELEMENT,
                                 .left = expression_compile_number(compiler, operation->right)};
    if (!field || !element.left || field->flags & TEP_FIELD_IS_DYNAMIC)
        return NULL;
    element.size = field->elementsize;
    return field_expression(compiler->owner, element, field);
}

typedef const struct expression *branch_compiler(const struct compiler *compiler,
                                                 const struct tep_print_arg *argument);

static const struct expression *compile_choice(const struct compiler *compiler,
                                               const struct tep_print_arg_op *operation,
                                               branch_compiler *compile)
{
    const struct tep_print_arg *branches = operation->right;
    if (!text_equal(operation->op, "?") || !branches || branches->type != TEP_PRINT_OP)
        return NULL;
    struct expression choice = {
        EXPRESSION_CHOICE,
        .condition = expression_compile_number(compiler, operation->left),
        .left = compile(compiler, branches->op.left),
        .right = compile(compiler, branches->op.right),
    };
    return choice.condition && choice.left && choice.right ? keep(compiler->owner, choice) : NULL;
}

static const struct expression *compile_operation(const struct compiler *compiler,
                                                  const struct tep_print_arg_op *operation)
{
    const char *name = operation->op;
    if (name[0] == '[')
        return compile_element(compiler, operation);
    if (name[0] == '?')
        return compile_choice(compiler, operation, expression_compile_number);
    struct expression result = {
        EXPRESSION_OPERATION,
        .operation = name[0] ? OPERATION(name[0], name[1]) : 0,
        .left = expression_compile_number(compiler, operation->left),
        .right = expression_compile_number(compiler, operation->right),
    };
    return result.left && result.right ? keep(compiler->owner, result) : NULL;
}

const struct expression *expression_compile_number(const struct compiler *compiler,
                                                   const struct tep_print_arg *argument)
{
    struct tracepoints *owner = compiler->owner;
    if (!argument)
        return NULL;
    switch (argument->type) {
    case TEP_PRINT_NULL: /* the left side of a unary operator */
        return keep(owner, (struct expression){EXPRESSION_CONSTANT});
    case TEP_PRINT_ATOM:
        return keep(owner, (struct expression){EXPRESSION_CONSTANT,
                                               .number = strtoull(argument->atom.atom, NULL, 0)});
    case TEP_PRINT_FIELD:
        return field_expression(owner, (struct expression){EXPRESSION_FIELD},
                                find_field(compiler, argument->field.name));
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return field_expression(owner, (struct expression){EXPRESSION_DYNAMIC_SIZE},
                                argument->dynarray.field);
    case TEP_PRINT_TYPE:
        return cast_to(owner, argument->typecast.type,
                       expression_compile_number(compiler, argument->typecast.item));
    case TEP_PRINT_OP:
        return compile_operation(compiler, &argument->op);
    default:
        return NULL;
    }
}

/* Kernels before 4.1 leave these enums unexpanded. */
static int64_t value_of_name(const char *name)
{
    static const char *const softirqs[] = {
        "HI_SOFTIRQ",       "TIMER_SOFTIRQ",   "NET_TX_SOFTIRQ", "NET_RX_SOFTIRQ",  "BLOCK_SOFTIRQ",
        "IRQ_POLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",  "HRTIMER_SOFTIRQ", "RCU_SOFTIRQ",
    };
    if (isdigit((unsigned char)name[0]))
        return (int64_t)strtoull(name, NULL, 0);
    for (size_t i = 0; i < ARRAY_COUNT(softirqs); i++)
        if (text_equal(name, softirqs[i]))
            return (int64_t)i;
    return -1;
}

static const struct expression *compile_names(const struct compiler *compiler,
                                              struct expression form,
                                              const struct tep_print_arg *value,
                                              const struct tep_print_flag_sym *list)
{
    size_t count = 0;
    for (const struct tep_print_flag_sym *item = list; item; item = item->next)
        count++;
    struct named_value *names =
        ARENA_NEW_ARRAY(&compiler->owner->arena, struct named_value, count + 1);
    form.names = names;
    for (; list && list->value && list->str; list = list->next)
        *names++ = (struct named_value){value_of_name(list->value), list->str};
    form.left = expression_compile_number(compiler, value);
    return form.left ? keep(compiler->owner, form) : NULL;
}

static const struct expression *compile_field_text(const struct compiler *compiler,
                                                   const struct tep_print_arg *argument)
{
    const struct tep_format_field *field = find_field(compiler, argument->field.name);
    if (field && !(field->flags & TEP_FIELD_IS_ARRAY) && field->size == compiler->owner->long_size)
        return keep(compiler->owner,
                    (struct expression){EXPRESSION_KERNEL_STRING,
                                        .left = expression_compile_number(compiler, argument)});
    return field_expression(compiler->owner, (struct expression){EXPRESSION_CHARACTERS}, field);
}

static const struct expression *compile_list(const struct compiler *compiler,
                                             struct expression form,
                                             const struct tep_print_arg *array,
                                             const struct tep_print_arg *count)
{
    struct tracepoints *owner = compiler->owner;
    if (array && array->type == TEP_PRINT_FIELD)
        form.right = field_expression(owner, (struct expression){EXPRESSION_CHARACTERS},
                                      find_field(compiler, array->field.name));
    else if (array && array->type == TEP_PRINT_DYNAMIC_ARRAY)
        form.right = field_expression(owner, (struct expression){EXPRESSION_DYNAMIC_CHARACTERS},
                                      array->dynarray.field);
    form.left = expression_compile_number(compiler, count);
    return form.left && form.right ? keep(owner, form) : NULL;
}

static const struct expression *compile_array(const struct compiler *compiler,
                                              const struct tep_print_arg_int_array *array)
{
    const struct expression *size = expression_compile_number(compiler, array->el_size);
    if (!size || !size->number || size->number > sizeof(uint64_t))
        return NULL;
    return compile_list(compiler,
                        (struct expression){EXPRESSION_ARRAY, .size = (uint32_t)size->number},
                        array->field, array->count);
}

const struct expression *expression_compile_text(const struct compiler *compiler,
                                                 const struct tep_print_arg *argument)
{
    if (!argument)
        return NULL;
    switch (argument->type) {
    case TEP_PRINT_ATOM:
        return keep(compiler->owner,
                    (struct expression){EXPRESSION_CONSTANT, .text = argument->atom.atom});
    case TEP_PRINT_FIELD:
        return compile_field_text(compiler, argument);
    case TEP_PRINT_STRING:
        return field_expression(compiler->owner, (struct expression){EXPRESSION_DYNAMIC_CHARACTERS},
                                find_field(compiler, argument->string.string));
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR: {
        struct expression hex = {EXPRESSION_HEX,
                                 .text = argument->type == TEP_PRINT_HEX ? " " : ""};
        return compile_list(compiler, hex, argument->hex.field, argument->hex.size);
    }
    case TEP_PRINT_INT_ARRAY:
        return compile_array(compiler, &argument->int_array);
    case TEP_PRINT_FLAGS:
        return compile_names(compiler,
                             (struct expression){EXPRESSION_FLAGS, .text = argument->flags.delim},
                             argument->flags.field, argument->flags.flags);
    case TEP_PRINT_SYMBOL:
        return compile_names(compiler, (struct expression){EXPRESSION_SYMBOL},
                             argument->symbol.field, argument->symbol.symbols);
    case TEP_PRINT_OP:
        return compile_choice(compiler, &argument->op, expression_compile_text);
    default:
        return NULL;
    }
}
