/* Hash and equality functions for the usual keys of hash_map.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

uint64_t hash_bytes(const void *data, size_t size);

static inline uint64_t hash_u64(uint64_t value)
{
    value *= UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return value ^ value >> 32;
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_u64(first * UINT64_C(0xc2b2ae3d27d4eb4f) + second);
}

static inline uint64_t hash_pointer(const void *pointer)
{
    return hash_u64((uintptr_t)pointer);
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

#define EQUAL_SCALARS(a, b) ((a) == (b))
#define EQUAL_TEXTS(a, b) (strcmp(a, b) == 0)

/* For struct keys without padding. */
#define HASH_STRUCT(key) hash_bytes(&(key), sizeof(key))
#define EQUAL_STRUCTS(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0)
