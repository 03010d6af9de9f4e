/* The kernel's conversions of what a pointer points to: addresses, UUIDs, bytes and bitmaps. */
#include <arpa/inet.h>
#include <ctype.h>

#include "base/cpu_list.h"
#include "base/number.h"
#include "tracepoint/expression.h"

enum { MAC_SIZE = 6, UUID_SIZE = 16, IPV4_SIZE = 4, IPV6_SIZE = 16, GROUP_BITS = 32 };

bool pointee_is_printed(const char *extension)
{
    return *extension && strchr("IiMmUhb", *extension);
}

static uint8_t byte_at(struct span bytes, size_t index)
{
    return index < bytes.size ? bytes.data[index] : 0;
}

static void print_ipv4(struct buffer *out, struct span bytes, size_t at, const char *extension,
                       bool is_reversed)
{
    for (size_t i = 0; i < IPV4_SIZE; i++) {
        buffer_text(out, i ? "." : "");
        buffer_zero_padded(out, byte_at(bytes, at + (is_reversed ? IPV4_SIZE - 1 - i : i)),
                           *extension == 'i' ? 3 : 1);
    }
}

static void print_ipv6(struct buffer *out, struct span bytes, size_t at, const char *extension)
{
    uint8_t address[IPV6_SIZE];
    for (size_t i = 0; i < IPV6_SIZE; i++)
        address[i] = byte_at(bytes, at + i);
    char text[INET6_ADDRSTRLEN];
    if (*extension == 'I' && strchr(extension, 'c')) {
        buffer_text(out, inet_ntop(AF_INET6, address, text, sizeof text));
        return;
    }
    for (size_t i = 0; i < IPV6_SIZE; i += 2)
        buffer_format(out, "%s%02x%02x", i && *extension == 'I' ? ":" : "", address[i],
                      address[i + 1]);
}

static void print_socket_address(struct buffer *out, const struct event_data *data,
                                 const char *extension)
{
    uint64_t family = event_data_number(data, 0, sizeof(sa_family_t));
    bool has_port = strchr(extension, 'p');
    if (family == AF_INET) {
        print_ipv4(out, data->bytes, offsetof(struct sockaddr_in, sin_addr), extension, false);
    } else if (family == AF_INET6) {
        buffer_text(out, has_port ? "[" : "");
        print_ipv6(out, data->bytes, offsetof(struct sockaddr_in6, sin6_addr), extension);
        buffer_text(out, has_port ? "]" : "");
    } else {
        return;
    }
    const struct event_data network = {data->bytes, !HOST_IS_BIG_ENDIAN};
    if (has_port) {
        buffer_char(out, ':');
        buffer_unsigned(out, event_data_number(&network, offsetof(struct sockaddr_in, sin_port), 2),
                        0);
    }
}

static void print_ip_address(struct buffer *out, const struct event_data *data,
                             const char *extension)
{
    bool is_little_endian = data->swap == HOST_IS_BIG_ENDIAN;
    if (extension[1] == '4')
        print_ipv4(out, data->bytes, 0, extension,
                   extension[2] == 'l' || (extension[2] == 'h' && is_little_endian));
    else if (extension[1] == '6')
        print_ipv6(out, data->bytes, 0, extension);
    else
        print_socket_address(out, data, extension);
}

static void print_mac(struct buffer *out, struct span bytes, const char *extension)
{
    const char *separator = *extension == 'm' ? "" : extension[1] == 'F' ? "-" : ":";
    for (size_t i = 0; i < MAC_SIZE; i++)
        buffer_format(out, "%s%02x", i ? separator : "",
                      byte_at(bytes, extension[1] == 'R' ? MAC_SIZE - 1 - i : i));
}

static void print_uuid(struct buffer *out, struct span bytes, char style)
{
    static const uint8_t little_endian_order[] = {3, 2, 1, 0, 5, 4, 7, 6};
    for (size_t i = 0; i < UUID_SIZE; i++) {
        bool is_swapped = tolower(style) == 'l' && i < sizeof little_endian_order;
        buffer_text(out, i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "");
        buffer_format(out, isupper(style) ? "%02X" : "%02x",
                      byte_at(bytes, is_swapped ? little_endian_order[i] : i));
    }
}

static void print_bytes(struct buffer *out, struct span bytes, size_t count, char style)
{
    const char *separator = style == 'C' ? ":" : style == 'D' ? "-" : style == 'N' ? "" : " ";
    for (size_t i = 0; i < MIN(count, bytes.size); i++)
        buffer_format(out, "%s%02x", i ? separator : "", bytes.data[i]);
}

/* A bitmap is an array of longs. */
static uint64_t bitmap_bits(const struct event_data *data, unsigned long_size, size_t first,
                            unsigned count)
{
    size_t long_bits = (size_t)long_size * 8;
    return bits_extract(event_data_number(data, first / long_bits * long_size, long_size),
                        first % long_bits, count);
}

static void print_bitmap(struct buffer *out, const struct event_data *data, unsigned long_size,
                         size_t bit_count, bool is_list)
{
    AUTO_VECTOR cpu_list members = {0};
    for (uint32_t bit = 0; is_list && bit < bit_count; bit++)
        if (bitmap_bits(data, long_size, bit, 1))
            vector_push(&members, bit);
    cpu_list_format(&members, out);
    for (size_t end = bit_count; !is_list && end;) {
        unsigned count = (end - 1) % GROUP_BITS + 1;
        end -= count;
        buffer_format(out, "%0*x%s", (int)(count + 3) / 4,
                      (unsigned)bitmap_bits(data, long_size, end, count), end ? "," : "");
    }
}

void pointee_print(struct buffer *out, struct span bytes, const struct conversion *conversion,
                   const struct tracepoints *owner)
{
    const struct event_data data = {bytes, owner->swap};
    const char *extension = conversion->extension;
    size_t width = (size_t)conversion->width;
    if (*extension == 'U')
        print_uuid(out, bytes, extension[1]);
    else if (*extension == 'h')
        print_bytes(out, bytes, width ?: 1, extension[1]);
    else if (*extension == 'b')
        print_bitmap(out, &data, owner->long_size, MIN(width ?: SIZE_MAX, bytes.size * 8),
                     extension[1] == 'l');
    else if (tolower(*extension) == 'm')
        print_mac(out, bytes, extension);
    else
        print_ip_address(out, &data, extension);
}
