/* The DWARF operations that call-frame information may use. */
#include <dwarf.h>

#include "unwind/frame_state.h"

enum { DEEPEST_STACK = 32, MOST_STEPS = 256 };

struct evaluator {
    struct span expression;
    struct cursor code; /* fails on any fault */
    struct frame_state *state;
    uint64_t stack[DEEPEST_STACK];
    size_t depth;
};

static void push(struct evaluator *evaluator, uint64_t value)
{
    if (evaluator->depth < DEEPEST_STACK)
        evaluator->stack[evaluator->depth++] = value & evaluator->state->word_mask;
    else
        cursor_fail(&evaluator->code);
}

static uint64_t peek(struct evaluator *evaluator, size_t below_top)
{
    if (below_top < evaluator->depth)
        return evaluator->stack[evaluator->depth - 1 - below_top];
    cursor_fail(&evaluator->code);
    return 0;
}

static uint64_t pop(struct evaluator *evaluator)
{
    uint64_t value = peek(evaluator, 0);
    evaluator->depth -= evaluator->depth > 0;
    return value;
}

static int64_t as_signed(const struct evaluator *evaluator, uint64_t value)
{
    return evaluator->state->layout->word_size == 4 ? (int32_t)value : (int64_t)value;
}

static void push_register(struct evaluator *evaluator, uint64_t column)
{
    const struct register_layout *layout = evaluator->state->layout;
    /* x86's PLT entries refer to the program counter, which follows the general registers. */
    bool is_pc = layout->link == REGISTER_NONE && column == layout->count;
    uint64_t value = 0;
    if (!frame_state_get(evaluator->state, is_pc ? SLOT_PC : slot_of_column(layout, column),
                         &value))
        cursor_fail(&evaluator->code);
    push(evaluator, value + (uint64_t)cursor_sleb128(&evaluator->code));
}

static void dereference(struct evaluator *evaluator, unsigned size)
{
    struct frame_state *state = evaluator->state;
    uint64_t value = 0;
    unsigned word = state->layout->word_size;
    if (!frame_state_read(state, pop(evaluator), &value) || !size || size > word)
        cursor_fail(&evaluator->code);
    else if (state->swap != HOST_IS_BIG_ENDIAN)
        value >>= 8 * (word - size);
    else
        value &= UINT64_MAX >> (64 - 8 * size);
    push(evaluator, value);
}

static void jump(struct evaluator *evaluator, bool is_taken)
{
    struct cursor *code = &evaluator->code;
    int16_t distance = (int16_t)cursor_u16(code);
    size_t target = (size_t)(code->at - evaluator->expression.data + distance);
    if (is_taken && !code->failed)
        *code = cursor_within(evaluator->expression, target, evaluator->expression.size - target,
                              code->swap);
}

static uint64_t combine(struct evaluator *evaluator, uint8_t operation, uint64_t a, uint64_t b)
{
    int64_t signed_a = as_signed(evaluator, a), signed_b = as_signed(evaluator, b);
    /* clang-format off */
    switch (operation) {
    case DW_OP_and: return a & b;
    case DW_OP_or: return a | b;
    case DW_OP_xor: return a ^ b;
    case DW_OP_plus: return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul: return a * b;
    case DW_OP_shl: return b < 64 ? a << b : 0;
    case DW_OP_shr: return b < 64 ? a >> b : 0;
    case DW_OP_shra: return (uint64_t)(signed_a >> (b < 64 ? b : 63));
    case DW_OP_eq: return a == b;
    case DW_OP_ne: return a != b;
    case DW_OP_lt: return signed_a < signed_b;
    case DW_OP_le: return signed_a <= signed_b;
    case DW_OP_gt: return signed_a > signed_b;
    case DW_OP_ge: return signed_a >= signed_b;
    default: break;
    }
    /* clang-format on */
    if (operation == DW_OP_mod && b)
        return a % b;
    if (operation == DW_OP_div && signed_b)
        return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
    cursor_fail(&evaluator->code);
    return 0;
}

static bool read_constant(struct cursor *code, uint8_t operation, uint64_t *value)
{
    /* clang-format off */
    switch (operation) {
    case DW_OP_lit0 ... DW_OP_lit31: *value = operation - DW_OP_lit0; break;
    case DW_OP_const1u: *value = cursor_u8(code); break;
    case DW_OP_const1s: *value = (uint64_t)(int8_t)cursor_u8(code); break;
    case DW_OP_const2u: *value = cursor_u16(code); break;
    case DW_OP_const2s: *value = (uint64_t)(int16_t)cursor_u16(code); break;
    case DW_OP_const4u: *value = cursor_u32(code); break;
    case DW_OP_const4s: *value = (uint64_t)(int32_t)cursor_u32(code); break;
    case DW_OP_const8u:
    case DW_OP_const8s: *value = cursor_u64(code); break;
    case DW_OP_constu: *value = cursor_uleb128(code); break;
    case DW_OP_consts: *value = (uint64_t)cursor_sleb128(code); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

/* Moves the top value below the `count` - 1 under it. */
static void rotate(struct evaluator *evaluator, size_t count)
{
    peek(evaluator, count - 1);
    if (evaluator->code.failed)
        return;
    uint64_t *bottom = &evaluator->stack[evaluator->depth - count], top = bottom[count - 1];
    memmove(bottom + 1, bottom, (count - 1) * sizeof *bottom);
    *bottom = top;
}

static void run_operation(struct evaluator *evaluator)
{
    struct cursor *code = &evaluator->code;
    uint8_t operation = cursor_u8(code);
    uint64_t value;
    switch (operation) {
    case DW_OP_nop:
        break;
    case DW_OP_breg0 ... DW_OP_breg31:
        push_register(evaluator, operation - DW_OP_breg0);
        break;
    case DW_OP_bregx:
        push_register(evaluator, cursor_uleb128(code));
        break;
    case DW_OP_deref:
        dereference(evaluator, evaluator->state->layout->word_size);
        break;
    case DW_OP_deref_size:
        dereference(evaluator, cursor_u8(code));
        break;
    case DW_OP_dup:
    case DW_OP_over:
        push(evaluator, peek(evaluator, operation == DW_OP_over));
        break;
    case DW_OP_pick:
        push(evaluator, peek(evaluator, cursor_u8(code)));
        break;
    case DW_OP_drop:
        pop(evaluator);
        break;
    case DW_OP_swap:
    case DW_OP_rot:
        rotate(evaluator, operation == DW_OP_rot ? 3 : 2);
        break;
    case DW_OP_abs:
        value = pop(evaluator);
        push(evaluator, as_signed(evaluator, value) < 0 ? -value : value);
        break;
    case DW_OP_neg:
        push(evaluator, -pop(evaluator));
        break;
    case DW_OP_not:
        push(evaluator, ~pop(evaluator));
        break;
    case DW_OP_plus_uconst:
        value = cursor_uleb128(code);
        push(evaluator, pop(evaluator) + value);
        break;
    case DW_OP_skip:
    case DW_OP_bra:
        jump(evaluator, operation == DW_OP_skip || pop(evaluator));
        break;
    default:
        if (!read_constant(code, operation, &value)) {
            uint64_t second = pop(evaluator), first = pop(evaluator);
            value = combine(evaluator, operation, first, second);
        }
        push(evaluator, value);
    }
}

bool frame_state_evaluate(struct span expression, struct frame_state *state, uint64_t *result)
{
    struct evaluator evaluator = {expression, cursor_over(expression, state->swap), state};
    if (state->known >> SLOT_CFA & 1)
        push(&evaluator, state->values[SLOT_CFA]);
    for (unsigned step = 0; cursor_remaining(&evaluator.code); step++) {
        if (step == MOST_STEPS)
            return false;
        run_operation(&evaluator);
    }
    *result = pop(&evaluator);
    return !evaluator.code.failed;
}
