#include "unwind/site.h"

#include "base/number.h"
#include "base/text.h"
#include "object/elf_file.h"
#include "unwind/code_reader.h"
#include "unwind/signal_frame.h"
#include "unwind/tables.h"

enum {
    ENTRY_CODE_SIZE = 96, /* of the assembly at a program's or the dynamic loader's entry point */
    NAMELESS_LEAF_SIZE = 512, /* this near to a call's target, code is taken to be that function */
    LONGEST_PROLOGUE = 16,    /* in instructions, from saving the frame record to pointing at it */
};

/* A key with its instruction set settled and no Thumb bit. */
struct spot {
    struct object *object;
    uint64_t offset;
    uint64_t inside; /* an offset in the function, even after a call that never returns */
    enum instruction_set isa;
    bool is_return_address;
};

static struct spot spot_of(struct site_key key)
{
    struct spot spot = {key.object, key.offset, .is_return_address = key.is_return_address};
    struct machine machine = object_machine(key.object);
    if (machine.arch != ARCH_ARM || machine.abi != ABI_32)
        spot.isa = object_instruction_set(key.object, key.offset);
    else if (key.offset % 4) /* a Thumb bit, or an address that no A32 instruction has */
        spot.isa = ISA_T32;
    else
        spot.isa = key.is_return_address ? ISA_A32 : object_instruction_set(key.object, key.offset);
    if (spot.isa == ISA_T32)
        spot.offset &= ~UINT64_C(1);
    spot.inside = spot.offset - key.is_return_address;
    return spot;
}

static void find_call(const struct spot *spot, struct site *site)
{
    struct instruction call = object_call_before(spot->object, spot->isa, spot->offset);
    site->callee = call.target;
    if (call.size)
        site->call = call.kind == INSTRUCTION_CALL ? CALL_DIRECT : CALL_INDIRECT;
    else
        site->call = object_code(spot->object, spot->inside).size ? CALL_ABSENT : CALL_UNSEEN;
}

static bool starts_function(const struct spot *spot)
{
    const struct symbol *symbol = object_find_symbol(spot->object, spot->offset);
    return symbol && symbol->start == spot->offset;
}

static bool find_signal_rule(const struct spot *spot, struct rule *rule)
{
    /* A sample may fall within a trampoline or, during its system call, just after it. */
    unsigned farthest = spot->is_return_address ? 0 : LONGEST_TRAMPOLINE;
    for (unsigned back = 0; back <= MIN(farthest, spot->offset); back++) {
        struct span code = object_code(spot->object, spot->offset - back);
        size_t size = signal_frame_rule(spot->isa, code, rule);
        if (!size || back > size || (back == size && starts_function(spot)))
            continue;
        /* i386's longer trampoline starts by popping a word. */
        if (spot->isa == ISA_X86_32 && back && size == 8) {
            for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
                rule->places[slot].offset -= 4;
        }
        return true;
    }
    return false;
}

static bool find_stub_rule(const struct spot *spot, const struct register_layout *layout,
                           struct rule *rule)
{
    if (spot->is_return_address || !object_is_stub(spot->object, spot->offset))
        return false;
    unsigned sp = layout->stack_pointer;
    bool has_link = layout->link != REGISTER_NONE;
    *rule = (struct rule){RULE_DERIVED};
    rule->places[SLOT_PC] = has_link ? place_is(layout->link, 0) : place_at(sp, 0);
    rule->places[sp] = place_is(sp, has_link ? 0 : layout->word_size);
    return true;
}

static bool find_code_rule(const struct spot *spot, const struct register_layout *layout,
                           struct rule *rule)
{
    const struct elf_file *file = object_elf(spot->object);
    const GElf_Phdr *segment = elf_file_segment_at_offset(file, spot->inside);
    if (!segment)
        return false;
    uint64_t base = segment->p_offset;
    const struct symbol *symbol = object_find_symbol(spot->object, spot->inside);
    struct code_place place = {object_code(spot->object, base),
                               spot->offset - base,
                               spot->isa,
                               layout,
                               spot->is_return_address,
                               symbol ? symbol->end - base : 0};
    bool has_prologue = symbol && code_rule_from_prologue(&place, symbol->start - base, rule);
    /* If nothing seems to be saved, the symbol may be a cold part, which is entered by a jump. */
    if (has_prologue && rule->places[SLOT_PC].kind == PLACE_AT)
        return true;
    return code_rule_from_epilogue(&place, rule) || has_prologue;
}

static bool is_in_root(const struct spot *spot)
{
    static const char *const names[] = {
        "_start",
        "_dl_start_user",
        "_dl_start",
        "__libc_start_main",
        "__libc_start_main_impl",
        "__libc_start_call_main",
        "libc_start_main_stage2",
        "clone",
        "__clone",
        "clone3",
        "__clone3",
        "thread_start",
        "start_thread",
        "__start_context",
        "runtime.goexit",
        "runtime.mstart",
        "runtime.mcall",
        "runtime.morestack",
        "runtime.rt0_go",
    };
    const struct symbol *symbol = object_find_symbol(spot->object, spot->inside);
    for (size_t i = 0; symbol && i < ARRAY_COUNT(names); i++) {
        const char *name = symbol_linkage_name(symbol);
        size_t length = strlen(names[i]);
        if (text_starts_with(name, names[i]) && strchr(".@", name[length])) /* or its end */
            return true;
    }
    const struct elf_file *file = object_elf(spot->object);
    uint64_t address;
    return !symbol && file && file->header.e_entry &&
           object_offset_to_address(spot->object, spot->inside, &address) &&
           address - file->header.e_entry < ENTRY_CODE_SIZE;
}

/* makecontext gives a coroutine this function's first instruction as its return address. */
static bool ends_coroutine(const struct spot *spot)
{
    static const char *const names[] = {"__start_context", "__startcontext", "__makecontext_ret"};
    const struct symbol *symbol = object_find_symbol(spot->object, spot->offset);
    for (size_t i = 0; symbol && symbol->start == spot->offset && i < ARRAY_COUNT(names); i++) {
        if (text_equal(symbol_linkage_name(symbol), names[i]))
            return true;
    }
    return false;
}

static bool find_rule(const struct spot *spot, const struct register_layout *layout,
                      struct rule *rule)
{
    if (find_signal_rule(spot, rule) || object_frame_rule(spot->object, spot->inside, rule) ||
        find_stub_rule(spot, layout, rule))
        return true;
    /* The index describes a function as it is at its calls, and may be wrong elsewhere. */
    if (spot->is_return_address)
        return object_exidx_rule(spot->object, spot->inside, rule) ||
               find_code_rule(spot, layout, rule);
    return find_code_rule(spot, layout, rule) ||
           object_exidx_rule(spot->object, spot->inside, rule);
}

bool site_key_may_be_code(struct site_key key)
{
    static const char *const kernel_pages[] = {"[vsyscall]", "[vectors]", "[sigpage]", "[uprobes]"};
    for (size_t i = 0; i < ARRAY_COUNT(kernel_pages); i++) {
        if (text_equal(object_name(key.object), kernel_pages[i]))
            return true;
    }
    const struct elf_file *file = object_elf(key.object);
    const GElf_Phdr *segment =
        file ? elf_file_segment_at_offset(file, key.offset - key.is_return_address) : NULL;
    return file ? segment && segment->p_flags & PF_X : object_kind(key.object) != OBJECT_SPECIAL;
}

struct site *site_new(struct site_key key, struct arena *arena)
{
    const struct elf_file *file = object_elf(key.object);
    const struct register_layout *layout = file ? register_layout_of(file->machine) : NULL;
    struct spot spot = layout ? spot_of(key) : (struct spot){0};
    struct rule rule;
    if (!layout || !find_rule(&spot, layout, &rule))
        rule = (struct rule){RULE_NONE};
    /* A call overwrote the caller's link register. */
    if (rule.kind != RULE_SIGNAL && layout && layout->link != REGISTER_NONE)
        rule.places[layout->link].kind = PLACE_SAME;
    size_t count = 0;
    for (unsigned slot = 0; slot <= SLOT_PC; slot++)
        count += rule.places[slot].kind != PLACE_SAME;
    struct site *site = arena_alloc(arena, sizeof *site + count * sizeof *site->places);
    *site = (struct site){layout, rule.kind, .key = key, .cfa = rule.places[SLOT_CFA]};
    for (unsigned slot = 0; slot <= SLOT_PC; slot++) {
        rule.places[slot].slot = (uint8_t)slot;
        if (rule.places[slot].kind != PLACE_SAME)
            site->places[site->place_count++] = rule.places[slot];
    }
    if (layout && key.is_return_address)
        find_call(&spot, site);
    site->is_trampoline = rule.kind == RULE_SIGNAL;
    if (site->call == CALL_ABSENT && !site->is_trampoline && ends_coroutine(&spot)) {
        site->kind = RULE_OUTERMOST;
        site->is_trampoline = true;
    }
    return site;
}

const struct rule_place *site_place(const struct site *site, unsigned slot)
{
    for (unsigned i = 0; i < site->place_count; i++) {
        if (site->places[i].slot == slot)
            return &site->places[i];
    }
    return NULL;
}

bool site_is_root(struct site *site)
{
    if (!site->is_examined) {
        struct spot spot = spot_of(site->key);
        site->is_root = site->kind == RULE_OUTERMOST || is_in_root(&spot);
        site->is_examined = true;
    }
    return site->is_root;
}

bool site_surely_calls(const struct site *caller, const struct site *callee)
{
    struct object *object = callee->key.object;
    if (caller->call != CALL_DIRECT || caller->key.object != object)
        return false;
    uint64_t start = caller->callee, inside = spot_of(callee->key).inside, end = inside + 1;
    const struct symbol *symbol = object_find_symbol(object, inside);
    if (symbol ? symbol->start != start
               : inside - start >= NAMELESS_LEAF_SIZE || object_has_frame_entry(object, start))
        return false;
    /* A recursive call that has returned leaves the same traces as one that has not. */
    return caller->key.offset <= start || caller->key.offset > (symbol ? symbol->end : end);
}

bool site_calls_another(const struct site *caller, const struct site *callee)
{
    struct object *object = caller->key.object;
    if (caller->call != CALL_DIRECT || object_is_stub(object, caller->callee))
        return false;
    uint64_t start, end;
    if (object_has_frame_entry(object, caller->callee) &&
        object_find_function_bounds(object, caller->callee, &start, &end))
        return object != callee->key.object || spot_of(callee->key).inside - start >= end - start;
    /* Otherwise it may have been a tail call, of which language runtimes make many. */
    const struct symbol *called = object_find_symbol(object, caller->callee);
    return called && object == callee->key.object && !callee->key.is_return_address &&
           called != object_find_symbol(object, callee->key.offset);
}

bool site_keeps_frame_pointer(const struct site *site)
{
    unsigned fp = site->layout->frame_pointer;
    const struct rule_place *saved = site_place(site, fp), *pc = site_place(site, SLOT_PC);
    if (site->cfa.kind != PLACE_SAME && site->cfa.base == fp)
        return true;
    /* AArch64's rules go by the stack pointer even so; look for a frame record instead. */
    return site->layout->link != REGISTER_NONE && saved && pc && saved->kind == PLACE_AT &&
           pc->kind == PLACE_AT && (int64_t)pc->offset - saved->offset == site->layout->word_size;
}

bool site_hides_caller(const struct site *site)
{
    const struct rule_place *pc = site_place(site, SLOT_PC);
    if (!pc || site->kind == RULE_SIGNAL)
        return false;
    if (pc->kind == PLACE_IS)
        return pc->base == site->layout->link;
    if (site->layout->word_size != 8)
        return false;
    struct cursor code =
        cursor_over(object_code(site->key.object, site->key.offset), HOST_IS_BIG_ENDIAN);
    for (unsigned i = 0; i < LONGEST_PROLOGUE; i++) {
        struct span word = cursor_take(&code, sizeof(uint32_t));
        if (code.failed || a64_classify(word, 0).kind != INSTRUCTION_PLAIN)
            break;
        if ((load_u32(word.data, code.swap) & 0xffc003ff) == 0x910003fd) /* ADD X29, SP, #n */
            return true;
    }
    return false;
}
