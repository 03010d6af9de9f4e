/* Branch kinds, periods and stacks. */
#include "support/test.h"
#include "support/trace_assembler.h"

/* 1000 calls 1010, which makes a system call and returns. The kernel's handler is one ERET. */
static void place_program(struct assembler *a, const char *itrace)
{
    a->itrace = itrace;
    code_at(a, 0x1000, a64_bl(16), A64_BLR, a64_b(-8));
    code_at(a, 0x1010, A64_SVC, A64_NOP, A64_RET);
    code_at(a, 0x8000, A64_ERET, A64_ISB, A64_ERET);
    packet_sync(a);
}

static void enter_kernel(struct assembler *a, unsigned number, uint64_t return_address,
                         bool at_branch_target)
{
    packet_exception(a, number, return_address, at_branch_target);
    packet_context_and_address(a, 0x8000);
}

static void leave_kernel(struct assembler *a, uint64_t target)
{
    packet_atoms(a, "E");
    packet_bytes(a, 0x07);
    packet_context_and_address(a, target);
}

static void run_once_through(struct assembler *a)
{
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    enter_kernel(a, EXCEPTION_CALL, 0x1014, false);
    leave_kernel(a, 0x1014);
    packet_atoms(a, "E");
    packet_address(a, 0x1004);
}

static void pairs_each_return_with_its_exception(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "b");
    packet_start(a, 0x1010);
    enter_kernel(a, EXCEPTION_CALL, 0x1014, false);
    enter_kernel(a, EXCEPTION_IRQ, 0x8000, true);
    leave_kernel(a, 0x8000);
    leave_kernel(a, 0x1014);
    enter_kernel(a, EXCEPTION_IRQ, 0x1014, true); /* it lands just after the SVC */
    leave_kernel(a, 0x1014);
    assert_decodes(a, "start syscall>8000 irq>8000 iret>8000 sysret>1014 irq>8000 iret>1014 end");
}

static void pairs_them_through_a_task_switch(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.config = CONFIG_CONTEXT_ID;
    place_program(a, "r");
    a->context_id = 1;
    packet_start(a, 0x1014);
    enter_kernel(a, EXCEPTION_IRQ, 0x1014, false);
    a->context_id = 2;
    packet_context_and_address(a, 0x8000);
    leave_kernel(a, 0x1010);
    enter_kernel(a, EXCEPTION_CALL, 0x1014, false);
    a->context_id = 1;
    packet_context_and_address(a, 0x8000);
    leave_kernel(a, 0x1014);
    assert_decodes(a, "#2 start iret>1010 #1 iret>1014 end");
}

static void looks_for_an_svc_where_a_gap_hides_the_entry(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "r");
    packet_start(a, 0x1014);
    enter_kernel(a, EXCEPTION_IRQ, 0x1018, false);
    packet_start(a, 0x8000);
    leave_kernel(a, 0x1014);
    packet_start(a, 0x8000);
    leave_kernel(a, 0x1018);
    assert_decodes(a, "start end start sysret>1014 end start iret>1018 end");
}

static void reports_a_branch_that_a_gap_follows(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "b");
    code_at(a, 0x1010, A64_NOP);
    packet_start(a, 0x1004);
    packet_atoms(a, "E");
    packet_start(a, 0x1000);
    packet_atoms(a, "EE");
    packet_start(a, 0x1018);
    packet_atoms(a, "E");
    /* Only the return whose call was seen has a target that can be known. */
    assert_decodes(a, "start icall>0 end start call>1010 ret>1004 end start ret>0 end");
}

static void restart_with_sync(struct assembler *a, uint64_t address)
{
    packet_sync(a);
    packet_start(a, address);
}

static void takes_a_target_from_the_restart_at_a_sync(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "b");
    packet_start(a, 0x1004);
    packet_atoms(a, "E");
    restart_with_sync(a, 0x1018);
    packet_atoms(a, "E");
    restart_with_sync(a, 0x1004);
    packet_atoms(a, "E");
    restart_with_sync(a, 0x8000); /* no call leads into the kernel */
    const char *expected = "start icall>1018 end start ret>1004 end start icall>0 end";
    assert_decodes(a, expected);
    a->slice_size = 16;
    assert_decodes(a, expected);
}

static void takes_an_untraced_kernels_entry_from_its_vectors(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "b");
    packet_start(a, 0x1010);
    packet_exception(a, EXCEPTION_CALL, 0x1014, false);
    packet_start(a, 0x1014);
    packet_exception(a, EXCEPTION_IRQ, 0x1018, false);
    packet_start(a, 0x1014);
    packet_exception(a, EXCEPTION_DATA_FAULT, 0x1018, false);
    assert_decodes(a, "start syscall>0 end start irq>0 end start int>0 end");
    a->vectors = 0x9000;
    assert_decodes(a, "start syscall>9400 end start irq>9480 end start int>0 end");
}

/* Synchronization points with slices this small put what follows in another chunk. */
static void start_new_chunk(struct assembler *a, uint64_t address)
{
    a->slice_size = 16;
    for (int copies = 0; copies < 2; copies++) {
        packet_sync(a);
        packet_context_and_address(a, address);
    }
}

static void finds_the_call_of_a_hidden_return_in_an_earlier_chunk(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "r");
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    start_new_chunk(a, 0x1010);
    enter_kernel(a, EXCEPTION_CALL, 0x1014, false);
    start_new_chunk(a, 0x8000);
    leave_kernel(a, 0x1014);
    packet_atoms(a, "E");
    assert_decodes(a, "start sysret>1014 ret>1004 end");
}

static void infers_nothing_past_a_return_that_went_elsewhere(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "r");
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    enter_kernel(a, EXCEPTION_CALL, 0x1014, false);
    leave_kernel(a, 0x1018); /* as into a signal handler */
    packet_atoms(a, "E");
    assert_decodes(a, "start sysret>1018 ret>0 end");
}

static void gives_a_hidden_exception_return_its_entrys_address(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "r");
    const unsigned exceptions[] = {EXCEPTION_CALL, EXCEPTION_IRQ, EXCEPTION_DATA_FAULT};
    for (size_t at = 0; at < ARRAY_COUNT(exceptions); at++) {
        packet_start(a, 0x1010);
        enter_kernel(a, exceptions[at], 0x1014, false);
        start_new_chunk(a, 0x8000);
        packet_atoms(a, "E");
        packet_bytes(a, 0x07);
    }
    assert_decodes(a, "start sysret>1014 end start iret>1014 end start iret>0 end");
}

static void finds_it_through_a_task_switch(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.config = CONFIG_CONTEXT_ID;
    place_program(a, "r");
    a->context_id = 1;
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    enter_kernel(a, EXCEPTION_CALL, 0x1014, false);
    a->context_id = 2;
    start_new_chunk(a, 0x8000);
    leave_kernel(a, 0x1004);
    packet_atoms(a, "E");
    enter_kernel(a, EXCEPTION_IRQ, 0x1010, true);
    a->context_id = 1;
    start_new_chunk(a, 0x8000);
    leave_kernel(a, 0x1014);
    packet_atoms(a, "E");
    assert_decodes(a, "#1 start #2 iret>1004 #1 sysret>1014 ret>1004 end");
}

static void atoms_and_cycles(struct assembler *a, const char *atoms, uint8_t cycles)
{
    packet_atoms(a, atoms);
    packet_bytes(a, 0x0e, cycles);
}

static void gives_each_entry_the_cycles_since_the_branch_before(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.idr0 |= 1 << 29; /* cycle counts commit nothing */
    place_program(a, "i6il");
    code_at(a, 0x1000, a64_b_ne(8), a64_b(-4));
    packet_start(a, 0x1004);
    atoms_and_cycles(a, "E", 99); /* this one covers the time before the trace too */
    packet_atoms(a, "N");
    start_new_chunk(a, 0x1004);
    atoms_and_cycles(a, "E", 4);
    atoms_and_cycles(a, "NE", 20);
    packet_atoms(a, "N");
    assert_decodes(a, "1000[1004>1000/20,1004>1000/4,1004>1000]");
}

static void keeps_branch_stacks_contiguous(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "i1il3");
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    enter_kernel(a, EXCEPTION_IRQ, 0x1010, false);
    leave_kernel(a, 0x1010);
    packet_exception(a, EXCEPTION_CALL, 0x1014, false);
    packet_start(a, 0x1018);
    packet_atoms(a, "E");
    assert_decodes(a, "1000 8000[1010>8000,1000>1010] 1010[8000>1010,1010>8000,1000>1010] 1018");
}

static void builds_call_chains_through_exceptions(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "i1ig");
    run_once_through(a);
    packet_atoms(a, "E");
    assert_decodes(a, "1000{1000} 1010{1010,1004} 8000{8000,1014,1004} 1014{1014,1004} "
                      "1018{1018,1004} 1004{1004}");
}

static void keeps_the_call_chain_while_the_kernel_is_not_traced(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "i1ig");
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    packet_exception(a, EXCEPTION_CALL, 0x1014, false);
    packet_start(a, 0x1014);
    packet_exception(a, EXCEPTION_IRQ, 0x1018, false);
    packet_start(a, 0x1008); /* somewhere else, so the frames no longer hold */
    packet_atoms(a, "E");
    assert_decodes(a, "1000{1000} 1010{1010,1004} 1014{1014,1004} 1008{1008}");
}

static void samples_by_count_kind_and_skip(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    place_program(a, "i2i");
    run_once_through(a);
    run_once_through(a);
    assert_decodes(a, "1010 1014 1000 8000 1018");
    a->itrace = "i3";
    assert_decodes(a, "8000 1000 1014");
    a->itrace = "cs5";
    assert_decodes(a, "call>1010 syscall>8000 end");
    a->itrace = "i4irs6";
    assert_decodes(a, "8000 sysret>1014 ret>1004 end");
}

static void samples_by_time(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.config = CONFIG_TIMESTAMPS;
    place_program(a, "i1us");
    code_at(a, 0x1000, a64_b(0));
    packet_start(a, 0x1000);
    for (uint64_t time = 700; time < 3500; time += 400) {
        packet_timestamp(a, time);
        packet_atoms(a, "EE");
    }
    assert_decodes(a, "@700 1000 @1100 1000 @2300 1000 @3100 1000");
}

static void parses_itrace(void **state)
{
    struct itrace itrace;
    assert_ok(itrace_parse("i100usle", &itrace));
    assert_true(itrace.period == 100000 && itrace.period_is_time && itrace.errors);
    assert_int_equal(itrace.branch_stack_size, 64);
    assert_ok(itrace_parse("i0ns", &itrace));
    assert_true(itrace.period == 1 && !itrace.period_is_time);
    assert_fails_with(itrace_parse("ix", &itrace), "'x' is not");
    assert_fails_with(itrace_parse("ig1025", &itrace), "from 1 to 1024");
    assert_fails_with(itrace_parse("i99999999999999999ms", &itrace), "too long");
    assert_fails_with(itrace_parse("i5t", &itrace), "ticks");
    assert_fails_with(itrace_parse("bs", &itrace), "needs a number");
    assert_fails_with(itrace_parse("ZT", &itrace), "give one");
}

TEST_MAIN(TEST(pairs_each_return_with_its_exception), TEST(pairs_them_through_a_task_switch),
          TEST(looks_for_an_svc_where_a_gap_hides_the_entry),
          TEST(finds_the_call_of_a_hidden_return_in_an_earlier_chunk),
          TEST(infers_nothing_past_a_return_that_went_elsewhere),
          TEST(gives_a_hidden_exception_return_its_entrys_address),
          TEST(finds_it_through_a_task_switch), TEST(takes_a_target_from_the_restart_at_a_sync),
          TEST(takes_an_untraced_kernels_entry_from_its_vectors),
          TEST(gives_each_entry_the_cycles_since_the_branch_before),
          TEST(reports_a_branch_that_a_gap_follows), TEST(keeps_branch_stacks_contiguous),
          TEST(builds_call_chains_through_exceptions),
          TEST(keeps_the_call_chain_while_the_kernel_is_not_traced),
          TEST(samples_by_count_kind_and_skip), TEST(samples_by_time), TEST(parses_itrace))
