/* Random walks through random code: perch, OpenCSD and the walk itself must agree. */
#include "hwtrace/opencsd.h"
#include "support/test.h"
#include "support/trace_assembler.h"

enum { SEEDS = 48, TAKEN_BRANCHES = 1500, USER_WORDS = 1500, RETURN_STACK_SIZE = 8 };

enum flavour { PLAIN, RETURN_STACK, BROADCAST, SPECULATION, SOURCE_ADDRESSES, TIMED, FLAVOURS };

struct walk {
    struct assembler *assembler;
    enum flavour flavour;
    uint64_t seed, pc, time;
    uint64_t returns[RETURN_STACK_SIZE];
    size_t return_count;
    struct buffer atoms;
    struct buffer truth; /* as assembler_decode lists instructions */
};

static uint64_t below(struct walk *walk, uint64_t limit)
{
    return test_random(&walk->seed) % limit;
}

/* Mostly in a few places, as in a real program. */
static uint64_t some_address(struct walk *walk)
{
    return CODE_START + 4 * (below(walk, 4) ? below(walk, 12) * 97 : below(walk, USER_WORDS));
}

static void write_code(struct walk *walk)
{
    for (uint64_t pc = CODE_START; pc < CODE_START + 4 * USER_WORDS; pc += 4) {
        int distance = (int)(some_address(walk) - pc);
        const uint32_t branches[] = {a64_b(distance),
                                     a64_bl(distance),
                                     a64_b_ne(distance),
                                     a64_b_ne(distance),
                                     a64_b_ne(distance),
                                     A64_RET,
                                     A64_BR,
                                     A64_BLR,
                                     A64_ISB};
        if (!below(walk, 3))
            code_at(walk->assembler, pc, branches[below(walk, ARRAY_COUNT(branches))]);
    }
    code_at(walk->assembler, CODE_START + 4 * USER_WORDS, A64_BR);
}

static uint32_t word_at(const struct walk *walk)
{
    return load_u32(walk->assembler->code + (walk->pc - CODE_START), HOST_IS_BIG_ENDIAN);
}

static void execute(struct walk *walk)
{
    buffer_hex(&walk->truth, walk->pc, 0);
    buffer_char(&walk->truth, ' ');
    walk->pc += 4;
}

static void flush_atoms(struct walk *walk)
{
    packet_atoms(walk->assembler, buffer_string(&walk->atoms));
    walk->atoms.size = 0;
}

static void write_atom(struct walk *walk, bool taken, bool may_mispredict)
{
    struct assembler *a = walk->assembler;
    bool mispredicts = walk->flavour == SPECULATION && may_mispredict && !below(walk, 3);
    buffer_char(&walk->atoms, taken != mispredicts ? 'E' : 'N');
    if (walk->flavour != SPECULATION)
        return;
    flush_atoms(walk);
    if (mispredicts) {
        uint8_t wrong = (uint8_t)below(walk, 4);
        packet_atoms(a, &"ENE"[3 - wrong]);
        packet_bytes(a, 0x2f, wrong);
    }
    packet_bytes(a, 0x2d, 1);
}

static void push_return(struct walk *walk, uint64_t address)
{
    if (walk->return_count == RETURN_STACK_SIZE)
        memmove(walk->returns, walk->returns + 1, --walk->return_count * sizeof address);
    walk->returns[walk->return_count++] = address;
}

/* Returns whether a branch was taken. */
static bool take_waypoint(struct walk *walk)
{
    while (word_at(walk) == A64_NOP)
        execute(walk);
    uint32_t word = word_at(walk);
    uint64_t source = walk->pc;
    execute(walk);
    bool is_conditional = word >> 24 == 0x54, is_direct = is_conditional || (word >> 26 & 31) == 5;
    bool taken = !is_conditional || below(walk, 2);
    if (walk->flavour == SOURCE_ADDRESSES && taken) {
        packet_source_address(walk->assembler, source);
    } else if (walk->flavour != SOURCE_ADDRESSES) {
        write_atom(walk, taken, is_conditional);
    }
    if (!taken || word == A64_ISB)
        return false;
    if (word == A64_BLR || word >> 26 == 0x25)
        push_return(walk, walk->pc);
    bool returns = word == A64_RET && walk->return_count && below(walk, 8);
    if (is_direct)
        walk->pc = source + 4 * (uint64_t)(is_conditional ? (int32_t)(word << 8) >> 13
                                                          : (int32_t)(word << 6) >> 6);
    else
        walk->pc = returns ? walk->returns[--walk->return_count] : some_address(walk);
    if (is_direct ? walk->flavour == BROADCAST : !(returns && walk->flavour == RETURN_STACK)) {
        flush_atoms(walk);
        packet_address(walk->assembler, walk->pc);
    }
    return true;
}

/* Exceptions, gaps, synchronization and timestamps. The last branch must have been taken. */
static void disturb(struct walk *walk)
{
    struct assembler *a = walk->assembler;
    flush_atoms(walk);
    switch (below(walk, 4)) {
    case 0:
        for (uint64_t count = below(walk, 3); count && word_at(walk) == A64_NOP; count--)
            execute(walk);
        packet_exception(a, EXCEPTION_IRQ, walk->pc, false);
        if (walk->flavour == SPECULATION)
            packet_bytes(a, 0x2d, 1);
        a->context_id = (uint32_t)below(walk, 3) + 1;
        packet_context_and_address(a, walk->pc = some_address(walk));
        return;
    case 1:
        packet_start(a, walk->pc = some_address(walk));
        break;
    case 2:
        packet_sync(a);
        packet_context_and_address(a, walk->pc);
        break;
    default:
        if (walk->flavour == TIMED)
            packet_timestamp(a, walk->time += below(walk, 500));
        return;
    }
    walk->return_count = 0;
    if (walk->flavour == TIMED)
        packet_timestamp(a, walk->time += 1 + below(walk, 500));
}

static void walk_at_random(struct walk *walk)
{
    struct assembler *a = walk->assembler;
    a->unit.config = walk->flavour == RETURN_STACK ? CONFIG_RETURN_STACK
                     : walk->flavour == TIMED      ? CONFIG_TIMESTAMPS | CONFIG_CONTEXT_ID
                                                   : 0;
    a->unit.idr8 = walk->flavour == SPECULATION ? 16 : 0;
    write_code(walk);
    packet_sync(a);
    packet_start(a, walk->pc = CODE_START);
    for (size_t count = 0; count < TAKEN_BRANCHES; count++) {
        if (count && !below(walk, 8))
            disturb(walk);
        while (!take_waypoint(walk)) {
        }
    }
    flush_atoms(walk);
    walk->truth.size--;
}

static struct walk make_walk(uint64_t seed)
{
    enum flavour flavour = seed % FLAVOURS;
    struct walk walk = {assembler_new(flavour == SOURCE_ADDRESSES ? PROTOCOL_ETE : PROTOCOL_ETM4),
                        flavour, seed};
    walk_at_random(&walk);
    return walk;
}

static void walk_release(struct walk *walk)
{
    assembler_free(walk->assembler);
    buffer_release(&walk->atoms);
    buffer_release(&walk->truth);
}

static ocsd_datapath_resp_t list_range(const void *context, const ocsd_trc_index_t index,
                                       const uint8_t id, const ocsd_generic_trace_elem *element)
{
    struct buffer *text = (struct buffer *)context;
    if (element->elem_type != OCSD_GEN_TRC_ELEM_INSTR_RANGE)
        return OCSD_RESP_CONT;
    for (uint64_t pc = element->st_addr; pc < element->en_addr; pc += 4) {
        buffer_text(text, text->size ? " " : "");
        buffer_hex(text, pc, 0);
    }
    return OCSD_RESP_CONT;
}

static void decode_with_opencsd(const struct assembler *a, struct buffer *text)
{
    const struct trace_unit *unit = &a->unit;
    ocsd_etmv4_cfg etm4 = {unit->idr0,
                           unit->idr1,
                           unit->idr2,
                           unit->idr8,
                           .reg_configr = unit->config,
                           .reg_traceidr = unit->trace_id,
                           .arch_ver = ARCH_V8,
                           .core_prof = profile_CortexA};
    ocsd_ete_cfg ete = {unit->idr0,
                        unit->idr1,
                        unit->idr2,
                        unit->idr8,
                        .reg_devarch = 0x47705a13,
                        .reg_configr = unit->config,
                        .reg_traceidr = unit->trace_id,
                        .arch_ver = ARCH_AA64,
                        .core_prof = profile_CortexA};
    bool is_ete = unit->protocol == PROTOCOL_ETE;
    dcd_tree_handle_t tree =
        ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED, OCSD_DFRMTR_FRAME_MEM_ALIGN);
    unsigned char id;
    assert_int_equal(
        ocsd_dt_create_decoder(tree, is_ete ? OCSD_BUILTIN_DCD_ETE : OCSD_BUILTIN_DCD_ETMV4I,
                               OCSD_CREATE_FLG_FULL_DECODER, is_ete ? (void *)&ete : &etm4, &id),
        OCSD_OK);
    opencsd_set_output(tree, list_range, text);
    ocsd_dt_add_buffer_mem_acc(tree, CODE_START, OCSD_MEM_SPACE_ANY, a->code, CODE_SIZE);
    CLEANUP(buffer_release) struct buffer frames = {0};
    frames_pack((struct span){(uint8_t *)a->trace.data, a->trace.size}, unit->trace_id, 1, &frames);
    uint32_t taken;
    ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, (uint32_t)frames.size, (uint8_t *)frames.data,
                         &taken);
    ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
    ocsd_destroy_dcd_tree(tree);
}

static void keep_only_addresses(char *listing)
{
    char *out = listing, *rest;
    for (char *word = strtok_r(listing, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (*word == '@' || *word == '#')
            continue;
        if (out != listing)
            *out++ = ' ';
        size_t length = strlen(word);
        out = (char *)memmove(out, word, length) + length;
    }
    *out = 0;
}

static void assert_same(uint64_t seed, const char *what, const char *found, const char *expected)
{
    enum { SHOWN_BEFORE = 60 };
    size_t at = 0;
    while (found[at] && found[at] == expected[at])
        at++;
    size_t from = at < SHOWN_BEFORE ? 0 : at - SHOWN_BEFORE;
    if (found[at] != expected[at])
        fail_msg("seed %d: %s gives\n%.160s\nin place of\n%.160s", (int)seed, what, found + from,
                 expected + from);
}

static void agrees_with_the_walk_and_with_opencsd(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        CLEANUP(walk_release) struct walk walk = make_walk(seed);
        CLEANUP(buffer_release) struct buffer reference = {0};
        decode_with_opencsd(walk.assembler, &reference);
        walk.assembler->itrace = "i1i";
        walk.assembler->uses_frames = true;
        AUTO_FREE char *decoded = assembler_decode(walk.assembler);
        keep_only_addresses(decoded);
        assert_same(seed, "perch", decoded, buffer_string(&walk.truth));
        assert_same(seed, "OpenCSD", buffer_string(&reference), decoded);
    }
}

static void gives_the_same_however_it_is_cut(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        CLEANUP(walk_release) struct walk walk = make_walk(seed);
        walk.assembler->itrace = "i37ibg4l4";
        AUTO_FREE char *whole = assembler_decode(walk.assembler);
        walk.assembler->jobs = 3;
        walk.assembler->slice_size = FRAME_SIZE * (1 + below(&walk, 40));
        walk.assembler->uses_frames = below(&walk, 2);
        AUTO_FREE char *cut = assembler_decode(walk.assembler);
        assert_same(seed, "cutting the trace", cut, whole);
    }
}

static void loses_only_the_stretch_that_is_damaged(void **state)
{
    enum { TAIL = 2000 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        CLEANUP(walk_release) struct walk walk = make_walk(seed);
        struct assembler *a = walk.assembler;
        for (unsigned count = 0; count < 40; count++)
            a->trace.data[below(&walk, a->trace.size / 2)] = (char)below(&walk, 256);
        a->itrace = "i1i";
        a->slice_size = 512;
        AUTO_FREE char *decoded = assembler_decode(a);
        keep_only_addresses(decoded);
        assert_same(seed, "damage", decoded + strlen(decoded) - TAIL,
                    buffer_string(&walk.truth) + walk.truth.size - TAIL);
    }
}

TEST_MAIN(TEST(agrees_with_the_walk_and_with_opencsd), TEST(gives_the_same_however_it_is_cut),
          TEST(loses_only_the_stretch_that_is_damaged))
