#include "object/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/buffer.h"
#include "base/text.h"

/* Back-references let a short name stand for an exponentially long one. */
enum { MOST_DEMANGLED_BYTES = 64 << 10 };

struct collector {
    struct buffer text;
    jmp_buf too_long;
};

typedef int demangler(const char *name, int options, demangle_callbackref callback, void *context);

static void collect(const char *piece, size_t length, void *context)
{
    struct collector *collector = context;
    if (collector->text.size + length > MOST_DEMANGLED_BYTES)
        longjmp(collector->too_long, 1);
    buffer_append(&collector->text, piece, length);
}

/* libiberty's callback forms keep their state on the stack, so it is safe to jump out of them. */
static bool run_demangler(demangler *function, const char *name, struct collector *collector)
{
    collector->text.size = 0;
    if (setjmp(collector->too_long))
        return false;
    return function(name, DMGL_PARAMS, collect, collector);
}

static char *demangle_rust_or_cxx(const char *name)
{
    /* A symbol table, unlike the dynamic one, has the version after the name. */
    AUTO_FREE char *bare = text_copy_part(name, strcspn(name, "@"));
    struct collector collector = {0};
    if (run_demangler(rust_demangle_callback, bare, &collector) ||
        run_demangler(cplus_demangle_v3_callback, bare, &collector))
        return (char *)buffer_string(&collector.text);
    buffer_release(&collector.text);
    return NULL;
}

static char *demangle_ocaml(const char *name)
{
    struct buffer text = {0};
    for (const char *at = name; *at; at++) {
        if (at[0] == '_' && at[1] == '_') {
            buffer_char(&text, '.');
            at++;
        } else if (at[0] == '$' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            buffer_char(&text, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            at += 2;
        } else {
            buffer_char(&text, *at);
        }
    }
    return (char *)buffer_string(&text);
}

char *demangle(const char *name)
{
    if (name[0] == '_' && (name[1] == 'Z' || name[1] == 'R' || text_starts_with(name, "_GLOBAL_")))
        return demangle_rust_or_cxx(name);
    if (text_starts_with(name, "caml") && isupper((uint8_t)name[strlen("caml")]))
        return demangle_ocaml(name + strlen("caml"));
    return NULL;
}
