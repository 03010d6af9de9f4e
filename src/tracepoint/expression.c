#include "tracepoint/expression.h"

#include "base/number.h"

uint64_t event_data_number(const struct event_data *data, uint64_t offset, uint32_t size)
{
    if (offset >= data->bytes.size || size > data->bytes.size - offset)
        return 0;
    const uint8_t *at = data->bytes.data + offset;
    switch (size) {
    case 1:
        return *at;
    case 2:
        return load_u16(at, data->swap);
    case 4:
        return load_u32(at, data->swap);
    case 8:
        return load_u64(at, data->swap);
    default:
        return 0;
    }
}

struct cursor event_data_dynamic(const struct event_data *data, uint32_t offset, bool is_relative)
{
    uint64_t word = event_data_number(data, offset, sizeof(uint32_t));
    uint64_t base = is_relative ? offset + sizeof(uint32_t) : 0;
    return cursor_within(data->bytes, base + bits_extract(word, 0, 16), word >> 16, data->swap);
}

/* A unary operator has 0 on its left. */
static uint64_t operate(uint16_t operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case '!':
        return !right;
    case '~':
        return ~right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right ? left / right : 0;
    case '%':
        return right ? left % right : 0;
    case '&':
        return left & right;
    case '|':
        return left | right;
    case '^':
        return left ^ right;
    case '<':
        return left < right;
    case '>':
        return left > right;
    case OPERATION('<', '<'):
        return right < 64 ? left << right : 0;
    case OPERATION('>', '>'):
        return right < 64 ? left >> right : 0;
    case OPERATION('<', '='):
        return left <= right;
    case OPERATION('>', '='):
        return left >= right;
    case OPERATION('=', '='):
        return left == right;
    case OPERATION('!', '='):
        return left != right;
    case OPERATION('&', '&'):
        return left && right;
    case OPERATION('|', '|'):
        return left || right;
    default:
        return 0;
    }
}

uint64_t expression_value(const struct expression *expression, const struct event_data *data)
{
    const struct expression *left = expression->left, *right = expression->right;
    switch (expression->kind) {
    case EXPRESSION_FIELD:
        return event_data_number(data, expression->offset, expression->size);
    case EXPRESSION_ELEMENT:
        return event_data_number(
            data, expression->offset + expression_value(left, data) * expression->size,
            expression->size);
    case EXPRESSION_DYNAMIC_SIZE:
        return event_data_number(data, expression->offset, sizeof(uint32_t)) >> 16;
    case EXPRESSION_OPERATION:
        return operate(expression->operation, expression_value(left, data),
                       expression_value(right, data));
    case EXPRESSION_CHOICE:
        return expression_value(expression_value(expression->condition, data) ? left : right, data);
    default:
        return expression->number;
    }
}
