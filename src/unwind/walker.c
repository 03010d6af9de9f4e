#include "unwind/walker.h"

#include "base/number.h"
#include "unwind/frame_state.h"

/* A signal frame that seems larger than this lies on an alternate stack. */
enum { LARGEST_SIGNAL_FRAME = 1 << 17 };

struct walk {
    struct site_cache *sites;
    const struct walk_input *input;
    struct frame_state state;
    struct site *site, *callee; /* the latter is NULL at the leaf */
    bool is_arm;
    bool has_guessed;       /* every later return address is checked */
    bool is_stack_vague;    /* the stack pointer is only a lower bound */
    bool is_on_frame_chain; /* the last step followed the frame pointer */
    bool has_left_stack;    /* a signal frame led off the stack that was copied */
};

/* The caller's registers that differ, not yet accepted. */
struct step {
    uint64_t values[SLOT_PC + 1];
    uint64_t found, lost, cut_off; /* bits by slot */
    struct site *site;
};

bool registers_get(const struct registers *registers, unsigned number, uint64_t *value)
{
    if (!registers->abi || number >= 64 || !(registers->mask >> number & 1))
        return false;
    *value = registers->values[__builtin_popcountll(registers->mask & (BIT(number) - 1))];
    return true;
}

struct site *find_signed_return(struct site_cache *sites, const struct address_space *space,
                                uint64_t *address)
{
    /* The code fills the bits above the address size, which a recording does not state. */
    static const uint8_t address_sizes[] = {52, 48, 47, 42, 39};
    for (size_t i = 0; i < ARRAY_COUNT(address_sizes); i++) {
        uint64_t stripped = *address & (BIT(address_sizes[i]) - 1);
        struct site *site = site_cache_find(sites, space, stripped, true);
        if (site) {
            *address = stripped;
            return site;
        }
    }
    return NULL;
}

static inline bool place_address(struct frame_state *state, const struct rule_place *place,
                                 uint64_t *address)
{
    if (UNLIKELY(place->kind >= PLACE_IS_EXPRESSION))
        return frame_state_evaluate((struct span){place->expression, (size_t)place->offset}, state,
                                    address);
    if (place->kind == PLACE_UNKNOWN || !frame_state_get(state, place->base, address))
        return false;
    *address = (*address + (uint64_t)place->offset) & state->word_mask;
    return true;
}

static inline void step_fetch(struct step *step, struct frame_state *state,
                              const struct rule_place *place)
{
    uint64_t *value = &step->values[place->slot];
    state->ran_off_stack = false;
    bool is_found = place_address(state, place, value);
    if (is_found && (place->kind == PLACE_AT || place->kind == PLACE_AT_EXPRESSION)) {
        /* In an epilogue, x86's rules still point to what has been popped. */
        if (UNLIKELY(*value < state->stack_start) && place->slot != SLOT_PC)
            return;
        is_found = frame_state_read(state, *value, value);
    }
    if (LIKELY(is_found)) {
        step->found |= BIT(place->slot);
    } else {
        step->lost |= BIT(place->slot);
        step->cut_off |= (uint64_t)state->ran_off_stack << place->slot;
    }
}

static inline void step_start(struct step *step)
{
    step->found = step->lost = step->cut_off = 0;
}

/* Sets the step's site if it leads up the stack, to mapped code. */
static inline bool step_arrives(struct walk *walk, struct step *step, bool is_signal)
{
    unsigned sp = walk->state.layout->stack_pointer;
    if (UNLIKELY(~step->found & (BIT(SLOT_PC) | BIT(sp))))
        return false;
    /* Only an interrupted function can be without a frame; a handler may have its own stack. */
    if (!is_signal && step->values[sp] < walk->state.values[sp] + walk->site->key.is_return_address)
        return false;
    uint64_t *pc = &step->values[SLOT_PC];
    step->site = site_cache_find(walk->sites, walk->input->space, *pc, !is_signal);
    if (UNLIKELY(!step->site) && walk->is_arm && walk->state.layout->word_size == 8 && !is_signal)
        step->site = find_signed_return(walk->sites, walk->input->space, pc);
    return step->site;
}

static bool is_generated(const struct site *site)
{
    enum object_kind kind = object_kind(site->key.object);
    return kind == OBJECT_ANONYMOUS || kind == OBJECT_JITDUMP;
}

/* No copy of generated code is at hand, so being in an executable mapping has to do there. */
static bool follows_call(struct site *site)
{
    return site->call >= CALL_INDIRECT || site->kind == RULE_SIGNAL ||
           (site->call == CALL_UNSEEN ? is_generated(site) : site_is_root(site));
}

/* After a frame record was followed, only the next one tells where this frame lies. */
static bool pin_stack_pointer(struct walk *walk)
{
    struct frame_state *state = &walk->state;
    const struct site *site = walk->site;
    unsigned sp = state->layout->stack_pointer, fp = state->layout->frame_pointer;
    const struct rule_place *saved = site_place(site, fp);
    uint64_t record;
    if (!site_keeps_frame_pointer(site) || !saved || !frame_state_get(state, fp, &record))
        return false;
    if (saved->base == SLOT_CFA && site->cfa.base == sp)
        record -= (uint64_t)site->cfa.offset;
    else if (saved->base != sp)
        return true;
    frame_state_set(state, sp, record - (uint64_t)saved->offset);
    return true;
}

static inline bool step_by_rule(struct walk *walk, struct step *step)
{
    struct frame_state *state = &walk->state;
    const struct site *site = walk->site;
    step_start(step);
    if (UNLIKELY(site->kind == RULE_NONE || site->kind == RULE_OUTERMOST ||
                 site->layout != state->layout ||
                 (walk->is_stack_vague && !pin_stack_pointer(walk))))
        return false;
    if (site->cfa.kind != PLACE_SAME) {
        uint64_t cfa;
        state->ran_off_stack = false;
        state->known &= ~BIT(SLOT_CFA);
        if (UNLIKELY(!place_address(state, &site->cfa, &cfa))) {
            step->cut_off = (uint64_t)state->ran_off_stack << SLOT_PC;
            return false;
        }
        frame_state_set(state, SLOT_CFA, cfa);
    }
    for (unsigned i = 0; i < site->place_count; i++)
        step_fetch(step, state, &site->places[i]);
    if (!step_arrives(walk, step, site->kind == RULE_SIGNAL))
        return false;
    walk->has_guessed |= site->kind == RULE_DERIVED;
    if (UNLIKELY(walk->has_guessed) && site->kind != RULE_SIGNAL && !follows_call(step->site))
        return site->kind == RULE_EXACT && step->site->call == CALL_UNSEEN;
    return true;
}

static bool step_by_places(struct walk *walk, struct step *step, struct rule_place pc,
                           struct rule_place sp, struct rule_place fp)
{
    const struct register_layout *layout = walk->state.layout;
    pc.slot = SLOT_PC;
    sp.slot = layout->stack_pointer;
    fp.slot = layout->frame_pointer;
    step_start(step);
    step_fetch(step, &walk->state, &pc);
    step_fetch(step, &walk->state, &sp);
    step_fetch(step, &walk->state, &fp);
    return step_arrives(walk, step, false) && follows_call(step->site);
}

/* For a function that has saved nothing yet, or on x86 only its caller's frame pointer. */
static bool step_out_of_leaf(struct walk *walk, struct step *step)
{
    const struct register_layout *layout = walk->state.layout;
    unsigned sp = layout->stack_pointer, fp = layout->frame_pointer, word = layout->word_size;
    uint64_t top, frame;
    if (walk->site->key.is_return_address)
        return false;
    struct rule_place pc = place_is(layout->link, 0), caller_sp = place_is(sp, 0);
    if (layout->link == REGISTER_NONE) {
        bool has_pushed = frame_state_read(&walk->state, walk->state.values[sp], &top) &&
                          frame_state_get(&walk->state, fp, &frame) && top == frame;
        pc = place_at(sp, has_pushed ? word : 0);
        caller_sp = place_is(sp, pc.offset + word);
    }
    return step_by_places(walk, step, pc, caller_sp, place_is(fp, 0)) &&
           site_surely_calls(step->site, walk->site);
}

static bool step_by_frame_pointer(struct walk *walk, struct step *step)
{
    const struct register_layout *layout = walk->state.layout;
    unsigned fp = layout->frame_pointer;
    int word = layout->word_size, record = 0; /* where the caller's frame pointer is, from ours */
    enum arch arch = walk->input->kernel.arch;
    if (arch == ARCH_RISCV)
        record = -2 * word;
    else if (arch != ARCH_X86 && !(arch == ARCH_ARM && word == 8))
        return false;
    return step_by_places(walk, step, place_at(fp, record + word), place_is(fp, record + 2 * word),
                          place_at(fp, record)) &&
           !site_calls_another(step->site, walk->site);
}

static enum stack_end reason_for_stopping(const struct walk *walk)
{
    bool lacks_file = !walk->site->layout && !is_generated(walk->site);
    return lacks_file ? STACK_END_NO_BINARY : STACK_END_NO_UNWIND_DATA;
}

/* Called when the rule has failed. STACK_END_UNCHECKED if `step` now holds a way on. */
static enum stack_end step_by_guess(struct walk *walk, struct step *step)
{
    uint64_t essential = BIT(SLOT_PC) | BIT(walk->state.layout->stack_pointer);
    bool ends_at_zero = step->found & BIT(SLOT_PC) && !step->values[SLOT_PC];
    if (walk->site->kind == RULE_OUTERMOST || (walk->site->kind == RULE_EXACT && ends_at_zero))
        return STACK_END_COMPLETE;
    /* What calls a thread's first function may be assembly without a name. */
    if (site_is_root(walk->site) || (walk->callee && site_is_root(walk->callee)))
        return STACK_END_COMPLETE;
    if (walk->has_left_stack)
        return STACK_END_NOT_COPIED;
    if (step->cut_off & essential)
        return STACK_END_COPY_TOO_SMALL;
    walk->has_guessed = true;
    bool was_on_chain = walk->is_on_frame_chain;
    if (step_out_of_leaf(walk, step)) {
        walk->is_stack_vague = walk->is_arm;
        return STACK_END_UNCHECKED;
    }
    if (step_by_frame_pointer(walk, step)) {
        walk->is_on_frame_chain = true;
        walk->is_stack_vague = walk->is_arm;
        /* Whatever else the function saved is lost. */
        step->lost = ~step->found;
        return STACK_END_UNCHECKED;
    }
    if (was_on_chain && step->cut_off & essential)
        return STACK_END_COPY_TOO_SMALL;
    /* A chain of frame records ends with a zero. */
    unsigned fp = walk->state.layout->frame_pointer;
    bool is_last = !walk->state.values[fp] || (step->found & BIT(fp) && !step->values[fp]);
    return was_on_chain && is_last ? STACK_END_COMPLETE : reason_for_stopping(walk);
}

static inline void take_step(struct walk *walk, const struct step *step)
{
    struct frame_state *state = &walk->state;
    unsigned sp = state->layout->stack_pointer;
    if (UNLIKELY(walk->site->kind == RULE_SIGNAL))
        walk->has_left_stack = step->values[sp] - state->values[sp] > LARGEST_SIGNAL_FRAME;
    if (state->layout->link != REGISTER_NONE)
        state->known &= ~BIT(state->layout->link);
    state->known = (state->known & ~step->lost) | step->found;
    state->cut_off = (state->cut_off & ~step->lost) | step->cut_off;
    for (uint64_t left = step->found; left; left &= left - 1)
        state->values[__builtin_ctzll(left)] = step->values[__builtin_ctzll(left)];
    walk->callee = walk->site;
    walk->site = step->site;
}

static bool start_walk(struct walk *walk)
{
    const struct walk_input *input = walk->input;
    struct machine process = input->kernel;
    process.abi = input->registers.abi & REGISTERS_ABI_32 ? ABI_32 : ABI_64;
    const struct register_layout *layout = register_layout_of(process);
    if (!layout)
        return false;
    struct frame_state *state = &walk->state;
    state->layout = layout;
    state->word_mask = layout->word_size == 8 ? UINT64_MAX : UINT32_MAX;
    state->stack = input->stack;
    state->swap = input->kernel.big_endian != HOST_IS_BIG_ENDIAN;
    uint64_t value;
    for (unsigned slot = 0; slot < layout->count; slot++) {
        if (registers_get(&input->registers, layout->kernel_numbers[slot], &value))
            frame_state_set(state, slot, value);
    }
    if (registers_get(&input->registers, layout->kernel_pc, &value))
        frame_state_set(state, SLOT_PC, value);
    state->stack_start = state->values[layout->stack_pointer];
    return state->known & BIT(SLOT_PC);
}

/* A signal handler or a coroutine returns to the start of a trampoline, which follows no call. */
static inline uint64_t frame_address(const struct walk *walk)
{
    uint64_t pc = walk->state.values[SLOT_PC];
    if (walk->is_arm)
        pc &= ~UINT64_C(1); /* the Thumb bit */
    return pc - (walk->site->key.is_return_address && !walk->site->is_trampoline);
}

enum stack_end walk_stack(struct site_cache *sites, const struct walk_input *input,
                          address_list *addresses)
{
    struct walk walk = {sites, input, .is_arm = input->kernel.arch == ARCH_ARM};
    if (!start_walk(&walk))
        return STACK_END_NO_UNWIND_DATA;
    vector_push(addresses, walk.state.values[SLOT_PC]);
    walk.site = site_cache_find(sites, input->space, walk.state.values[SLOT_PC], false);
    if (!walk.site)
        return STACK_END_NO_BINARY;
    for (size_t count = 1;; count++) {
        struct step step;
        if (LIKELY(step_by_rule(&walk, &step))) {
            walk.is_stack_vague = walk.is_on_frame_chain = false;
        } else {
            enum stack_end end = step_by_guess(&walk, &step);
            if (end != STACK_END_UNCHECKED)
                return end;
        }
        if (count >= input->most_frames)
            return STACK_END_TOO_DEEP;
        take_step(&walk, &step);
        vector_push(addresses, frame_address(&walk));
    }
}
