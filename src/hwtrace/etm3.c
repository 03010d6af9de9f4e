#include "hwtrace/etm3.h"

#include "base/lock.h"
#include "base/number.h"
#include "hwtrace/opencsd.h"

enum {
    EXCEPTION_DEBUG_HALT = 1,
    EXCEPTION_ASYNCHRONOUS_ABORT = 4,
    EXCEPTION_RESET = 8,
    EXCEPTION_SVC = 10,
    EXCEPTION_IRQ = 14,
    EXCEPTION_FIQ = 15,
    ANY_TRACE_ID = 0x10,
    MOST_BYTES_A_CALL = 1 << 20,
};

/* It guards the library's globals, not any of perch's. */
static pthread_mutex_t library_mutex = PTHREAD_MUTEX_INITIALIZER;

static dcd_tree_handle_t create_tree(const struct trace_unit *unit, int flags)
{
    dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
    if (tree == C_API_INVALID_TREE_HANDLE)
        memory_exhausted();
    ocsd_core_profile_t profile = unit->is_m_profile ? profile_CortexM : profile_CortexA;
    ocsd_etmv3_cfg etm3 = {.reg_idr = unit->idr,
                           .reg_ctrl = unit->config,
                           .reg_ccer = unit->ccer,
                           .reg_trc_id = ANY_TRACE_ID,
                           .arch_ver = ARCH_V7,
                           .core_prof = profile};
    ocsd_ptm_cfg ptm = {.reg_idr = unit->idr,
                        .reg_ctrl = unit->config,
                        .reg_ccer = unit->ccer,
                        .reg_trc_id = ANY_TRACE_ID,
                        .arch_ver = ARCH_V7,
                        .core_prof = profile};
    unsigned char id;
    /* If this fails, the tree takes no data, and that is reported as damage. */
    if (unit->protocol == PROTOCOL_PTM)
        ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_PTM, flags, &ptm, &id);
    else
        ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV3, flags, &etm3, &id);
    return tree;
}

/* Feeds bytes until they run out or the library gives up. Returns how many it took. */
static size_t feed(dcd_tree_handle_t tree, struct span bytes, size_t from)
{
    ocsd_datapath_resp_t response = OCSD_RESP_CONT;
    uint32_t taken = 1;
    while (from < bytes.size && taken && !OCSD_DATA_RESP_IS_FATAL(response)) {
        taken = 0;
        response = ocsd_dt_process_data(tree, OCSD_OP_DATA, (ocsd_trc_index_t)from,
                                        (uint32_t)MIN(bytes.size - from, MOST_BYTES_A_CALL),
                                        bytes.data + from, &taken);
        from += taken;
    }
    if (!OCSD_DATA_RESP_IS_FATAL(response))
        ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
    return from;
}

/* Both protocols align with five or more zeros and then 0x80. */
static size_t find_alignment(struct span bytes, size_t from)
{
    static const uint8_t pattern[] = {0, 0, 0, 0, 0, 0x80};
    const uint8_t *found =
        from < bytes.size ? memmem(bytes.data + from, bytes.size - from, pattern, sizeof pattern)
                          : NULL;
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

struct walk {
    struct path_builder *builder;
    size_t code_bytes; /* read since the library last found something to report */
};

static uint32_t read_code(const void *context, const ocsd_vaddr_t address,
                          const ocsd_mem_space_acc_t space, const uint32_t wanted, uint8_t *out)
{
    struct walk *walk = (struct walk *)context;
    if (walk->code_bytes > MOST_STRAIGHT_BYTES)
        return 0;
    const struct path_builder *builder = walk->builder;
    const struct trace_world *world = builder->reader->world;
    struct span code = world->find_code(world->context, &builder->view->viewer, address).bytes;
    uint32_t size = (uint32_t)MIN(code.size, wanted);
    if (size)
        memcpy(out, code.data, size);
    walk->code_bytes += size;
    return size;
}

static enum branch_kind exception_kind(uint32_t number)
{
    switch (number) {
    case EXCEPTION_SVC:
        return BRANCH_SYSCALL;
    case EXCEPTION_DEBUG_HALT:
    case EXCEPTION_ASYNCHRONOUS_ABORT:
    case EXCEPTION_RESET:
    case EXCEPTION_IRQ:
    case EXCEPTION_FIQ:
        return BRANCH_INTERRUPT;
    default:
        return BRANCH_EXCEPTION;
    }
}

static void follow_range(struct path_builder *builder, const ocsd_generic_trace_elem *range)
{
    path_go_to(builder, range->st_addr | (range->isa == ocsd_isa_thumb2));
    path_run_until(builder, range->en_addr, true, range->last_instr_exec);
}

static ocsd_datapath_resp_t follow(const void *context, const ocsd_trc_index_t index,
                                   const uint8_t id, const ocsd_generic_trace_elem *element)
{
    struct walk *walk = (struct walk *)context;
    struct path_builder *builder = walk->builder;
    walk->code_bytes = 0;
    switch (element->elem_type) {
    case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
        follow_range(builder, element);
        break;
    case OCSD_GEN_TRC_ELEM_ADDR_NACC:
        path_go_to(builder, element->st_addr | (builder->address & THUMB_BIT));
        path_miss_code(builder);
        break;
    case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
        if (element->context.ctxt_id_valid)
            path_set_state(builder,
                           (struct processor_state){.has_context_id = true,
                                                    .context_id = element->context.context_id});
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION:
        if (element->excep_ret_addr && !builder->has_address)
            path_go_to(builder, element->en_addr);
        path_take_exception(builder, exception_kind(element->exception_number),
                            builder->has_address ? without_thumb_bit(builder->address) : 0);
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
        path_mark_exception_return(builder);
        break;
    case OCSD_GEN_TRC_ELEM_TIMESTAMP:
        path_set_timestamp(builder, element->timestamp);
        break;
    case OCSD_GEN_TRC_ELEM_TRACE_ON:
        path_break(builder,
                   element->trace_on_reason == TRACE_ON_OVERFLOW ? PROBLEM_OVERFLOW : PROBLEM_NONE,
                   0);
        break;
    case OCSD_GEN_TRC_ELEM_NO_SYNC:
    case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
        path_break(builder, PROBLEM_NONE, 0);
        break;
    default:
        break;
    }
    if (element->has_cc)
        path_add_cycles(builder, element->cycle_count);
    return OCSD_RESP_CONT;
}

void etm3_decode(struct path_builder *builder, struct span bytes)
{
    size_t start = find_alignment(bytes, 0);
    if (start)
        path_break(builder, PROBLEM_NO_SYNC, start);
    LOCK_SCOPE(&library_mutex);
    while (start < bytes.size) {
        dcd_tree_handle_t tree = create_tree(builder->origin.unit, OCSD_CREATE_FLG_FULL_DECODER);
        struct walk walk = {builder};
        opencsd_set_output(tree, follow, &walk);
        ocsd_dt_add_callback_mem_acc(tree, 0, UINT32_MAX, OCSD_MEM_SPACE_ANY, read_code, &walk);
        size_t stop = feed(tree, bytes, start);
        ocsd_destroy_dcd_tree(tree);
        start = find_alignment(bytes, MAX(stop, start + 1));
        if (stop < bytes.size)
            path_break(builder, PROBLEM_DAMAGE, start - stop);
    }
}

struct dump {
    ocsd_trace_protocol_t protocol;
    struct buffer *text;
};

static ocsd_datapath_resp_t dump_packet(const void *context, const ocsd_datapath_op_t operation,
                                        const ocsd_trc_index_t index, const void *packet)
{
    const struct dump *dump = context;
    char description[256];
    if (operation == OCSD_OP_DATA &&
        ocsd_pkt_str(dump->protocol, packet, description, sizeof description) == OCSD_OK)
        buffer_format(dump->text, ".  %08x:  %s\n", (unsigned)index, description);
    return OCSD_RESP_CONT;
}

void etm3_dump(const struct trace_unit *unit, struct span bytes, struct buffer *text)
{
    struct dump dump = {unit->protocol == PROTOCOL_PTM ? OCSD_PROTOCOL_PTM : OCSD_PROTOCOL_ETMV3,
                        text};
    LOCK_SCOPE(&library_mutex);
    for (size_t start = find_alignment(bytes, 0); start < bytes.size;) {
        dcd_tree_handle_t tree = create_tree(unit, OCSD_CREATE_FLG_PACKET_PROC);
        ocsd_dt_attach_packet_callback(tree, 0, OCSD_C_API_CB_PKT_SINK, dump_packet, &dump);
        size_t stop = feed(tree, bytes, start);
        ocsd_destroy_dcd_tree(tree);
        start = find_alignment(bytes, MAX(stop, start + 1));
    }
}
