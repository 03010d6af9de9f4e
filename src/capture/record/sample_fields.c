#include "capture/record/sample_fields.h"

#include "arch/registers.h"
#include "base/number.h"
#include "sample/branch_filter.h"

enum { DEFAULT_STACK_SIZE = 8192, MOST_STACK_SIZE = UINT16_MAX & ~7 };

static struct error *check_stack_size(uint64_t size, struct call_graph *call_graph)
{
    if (!size || size > MOST_STACK_SIZE)
        return error_new("the size of a stack copy must be from 1 to %d bytes", MOST_STACK_SIZE);
    call_graph->stack_size = (uint32_t)align_up(size, sizeof(uint64_t));
    return NULL;
}

static struct error *parse_detail(const char *word, struct call_graph *call_graph)
{
    uint64_t number;
    bool is_number = number_parse(word, &number);
    if (call_graph->mode == CALL_GRAPH_DWARF && is_number)
        return check_stack_size(number, call_graph);
    if (call_graph->mode == CALL_GRAPH_FRAME_POINTER && is_number && number <= UINT16_MAX)
        call_graph->max_depth = (uint16_t)number;
    else if (call_graph->mode == CALL_GRAPH_FRAME_POINTER && text_equal(word, "defer"))
        call_graph->is_deferred = true;
    else
        return error_new("'%s' does not fit; use fp[,DEPTH][,defer], dwarf[,SIZE] or lbr", word);
    return NULL;
}

struct error *call_graph_parse(const char *text, struct call_graph *call_graph)
{
    static const char *const modes[] = {"no", "fp", "dwarf", "lbr"};
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, text, ",");
    for (size_t mode = 0; words.count && mode < ARRAY_COUNT(modes); mode++) {
        if (!text_equal(words.items[0], modes[mode]))
            continue;
        *call_graph = (struct call_graph){.mode = (enum call_graph_mode)mode};
        for (size_t i = 1; i < words.count; i++)
            TRY(parse_detail(words.items[i], call_graph));
        return NULL;
    }
    return error_new("'%s' is not a way to record stacks; use fp, dwarf or lbr", text);
}

static struct error *add_stack_copy(const struct call_graph *call_graph, struct event_attr *attr)
{
    attr->sample_regs_user |= register_default_mask(machine_of_host());
    if (!attr->sample_regs_user)
        return error_new("perch does not know this processor's registers; use --call-graph fp");
    attr->sample_type |= PERF_SAMPLE_STACK_USER;
    attr->sample_stack_user = call_graph->stack_size ?: DEFAULT_STACK_SIZE;
    attr->exclude_callchain_user = 1;
    return NULL;
}

static struct error *add_call_stack_branches(struct event_attr *attr)
{
    if (attr->branch_sample_type)
        return error_new("--call-graph lbr and branch sampling need the same hardware; choose one");
    attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                               PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS |
                               PERF_SAMPLE_BRANCH_HW_INDEX;
    return NULL;
}

static struct error *add_call_graph(const struct sampling_options *options,
                                    struct selected_event *event)
{
    struct event_attr *attr = &event->attr;
    const struct event_terms *terms = &event->terms;
    struct call_graph call_graph = options->call_graph;
    if (terms->call_graph)
        TRY(call_graph_parse(terms->call_graph, &call_graph));
    if (terms->stack_size.is_set)
        TRY(check_stack_size(terms->stack_size.value, &call_graph));
    if (terms->max_stack.is_set) {
        call_graph.max_depth = (uint16_t)MIN(terms->max_stack.value, UINT16_MAX);
        if (!terms->call_graph && call_graph.mode == CALL_GRAPH_NONE)
            call_graph.mode = CALL_GRAPH_FRAME_POINTER;
    }
    if (call_graph.mode == CALL_GRAPH_NONE)
        return NULL;
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->sample_max_stack = call_graph.max_depth;
    attr->exclude_callchain_user = options->kernel_callchains_only;
    attr->exclude_callchain_kernel = options->user_callchains_only;
    attr->defer_callchain = call_graph.is_deferred;
    if (call_graph.mode == CALL_GRAPH_LBR)
        return add_call_stack_branches(attr);
    if (call_graph.mode == CALL_GRAPH_DWARF)
        return options->kernel_callchains_only ? NULL : add_stack_copy(&call_graph, attr);
    attr->sample_regs_user |= register_leaf_caller_mask(machine_of_host());
    return NULL;
}

static struct error *refuse_register(const char *name)
{
    CLEANUP(buffer_release) struct buffer known = {0};
    const char *previous = "";
    for (unsigned number = 0; number < 64; number++) {
        const char *next = register_name(machine_of_host(), number);
        if (next && !text_equal(next, previous))
            buffer_format(&known, " %s", previous = next);
    }
    if (text_equal(name, "?"))
        return error_new("available registers:%s", buffer_string(&known));
    return error_new("there is no register '%s'; choose from%s", name, buffer_string(&known));
}

static struct error *add_registers(const char *list, uint64_t *mask)
{
    if (!list)
        return NULL;
    CLEANUP(text_list_release) text_list names = {0};
    text_split(&names, list, ",");
    if (!names.count)
        *mask |= register_default_mask(machine_of_host());
    VECTOR_FOR_EACH (name, &names) {
        uint64_t bits = register_mask_of_name(machine_of_host(), *name);
        if (!bits)
            return refuse_register(*name);
        *mask |= bits;
    }
    return NULL;
}

static uint64_t plain_fields(const struct sampling_options *options)
{
    return (options->addresses ? PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC : 0) |
           (options->physical_addresses ? PERF_SAMPLE_PHYS_ADDR : 0) |
           (options->data_page_sizes ? PERF_SAMPLE_DATA_PAGE_SIZE : 0) |
           (options->code_page_sizes ? PERF_SAMPLE_CODE_PAGE_SIZE : 0) |
           (options->data_sources ? PERF_SAMPLE_DATA_SRC : 0) |
           (options->weights ? PERF_SAMPLE_WEIGHT_STRUCT : 0) |
           (options->transactions ? PERF_SAMPLE_TRANSACTION : 0) |
           (options->raw ? PERF_SAMPLE_RAW : 0) | (options->cgroups ? PERF_SAMPLE_CGROUP : 0);
}

struct error *sample_fields_configure(const struct sampling_options *options,
                                      struct selected_event *event)
{
    struct event_attr *attr = &event->attr;
    const char *own_filter = event->terms.branch_type;
    attr->sample_type |= plain_fields(options);
    if (attr->type == PERF_TYPE_TRACEPOINT)
        attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
    attr->branch_sample_type = own_filter ? 0 : options->branch_filter;
    if (own_filter && !text_equal(own_filter, "no"))
        TRY(branch_filter_parse(own_filter, &attr->branch_sample_type));
    TRY(add_registers(options->user_registers, &attr->sample_regs_user));
    TRY(add_registers(options->interrupt_registers, &attr->sample_regs_intr));
    TRY(add_call_graph(options, event));
    attr->sample_type |= (attr->branch_sample_type ? PERF_SAMPLE_BRANCH_STACK : 0) |
                         (attr->sample_regs_user ? PERF_SAMPLE_REGS_USER : 0) |
                         (attr->sample_regs_intr ? PERF_SAMPLE_REGS_INTR : 0);
    return NULL;
}
