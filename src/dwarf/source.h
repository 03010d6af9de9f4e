/* From a location to its source line and the functions inlined there. Any thread may ask. */
#pragma once

#include <stddef.h>

#include "sample/location.h"

/* Texts are printable and live as long as the object. */
struct source_frame {
    const char *function; /* demangled; NULL if unknown */
    const char *file;     /* the full path; NULL if unknown */
    uint32_t line;        /* 0 if unknown */
    uint32_t discriminator;
};

/*
 * Innermost first: every frame but the last was inlined into the next, whose line is the call's.
 * Empty where there is no debug information.
 */
struct source_chain {
    size_t count;
    struct source_frame frames[];
};

/* Never NULL. For a return address, this describes the call before it. */
const struct source_chain *location_source(struct location *location);
const struct source_chain *object_find_source(struct object *object, uint64_t offset);
