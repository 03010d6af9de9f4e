/* A site is a place where a frame can be, with all that a walk needs to know about it. */
#pragma once

#include "base/arena.h"
#include "object/object.h"
#include "unwind/rule.h"

struct site_key {
    struct object *object;
    uint64_t offset; /* an Arm return address keeps its Thumb bit */
    bool is_return_address;
};

/* What lies just before a return address. */
enum call_kind { CALL_UNSEEN, CALL_ABSENT, CALL_INDIRECT, CALL_DIRECT };

struct site {
    const struct register_layout *layout; /* NULL if the object's file is not to be had */
    uint8_t kind;                         /* an enum rule_kind */
    uint8_t call;                         /* an enum call_kind */
    uint8_t place_count;
    bool is_trampoline;        /* code that is returned to although it made no call */
    bool is_examined, is_root; /* remembered by site_is_root */
    uint64_t callee;           /* the offset that a direct call goes to */
    struct site_key key;
    struct rule_place cfa;
    struct rule_place places[]; /* those that are not PLACE_SAME */
};

/* False for what is known to be data, such as a stack, which recordings may list too. */
bool site_key_may_be_code(struct site_key key);

/* Finds the best rule that the object's tables or code give. */
struct site *site_new(struct site_key key, struct arena *arena);

/* NULL if the register is unchanged. */
const struct rule_place *site_place(const struct site *site, unsigned slot);

/* Whether it is in a function at which threads start. This reads the object's symbols. */
bool site_is_root(struct site *site);

/* Whether `caller` is in another function, and calls the one around `callee` directly. */
bool site_surely_calls(const struct site *caller, const struct site *callee);

/* Whether it calls some other function, one whose frame a guess would therefore be skipping. */
bool site_calls_another(const struct site *caller, const struct site *callee);

/* Whether the function has set up its frame pointer here, by its rule. */
bool site_keeps_frame_pointer(const struct site *site);

/* On Arm: whether a frame-pointer chain from here misses the caller that LR holds. */
bool site_hides_caller(const struct site *site);
