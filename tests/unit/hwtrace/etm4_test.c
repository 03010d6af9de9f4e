/* One feature of the protocol in each test. */
#include "support/test.h"
#include "support/trace_assembler.h"

/* 1000: call 1010; loop at 1004; jump through a register. 1010: return. */
static void begin_in_small_program(struct assembler *a)
{
    code_at(a, 0x1000, a64_bl(16), a64_b_ne(0), A64_BR);
    code_at(a, 0x1010, A64_NOP, A64_RET);
    packet_sync(a);
    packet_start(a, 0x1000);
}

static void follows_atoms_and_addresses(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    begin_in_small_program(a);
    packet_atoms(a, "EE");
    packet_address(a, 0x1004);
    packet_atoms(a, "ENE");
    packet_address(a, 0x1000);
    assert_decodes(a,
                   "start 1000 call>1010 1010 1014 ret>1004 1004 jcc>1004 1004 1008 ijmp>1000 end");
}

static void accepts_broadcast_addresses(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    begin_in_small_program(a);
    packet_atoms(a, "E");
    packet_address(a, 0x1010);
    packet_atoms(a, "E");
    packet_address(a, 0x1004);
    assert_decodes(a, "start 1000 call>1010 1010 1014 ret>1004 end");
}

static void takes_targets_from_the_return_stack(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.config = CONFIG_RETURN_STACK;
    begin_in_small_program(a);
    packet_atoms(a, "EEN");
    assert_decodes(a, "start 1000 call>1010 1010 1014 ret>1004 1004 end");
}

static void switches_between_a32_and_t32(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->is_32_bit = true;
    code_at(a, 0x1000, 0xfa000002, 0xe12fff13);             /* blx 1010; bx r3 */
    code_at(a, 0x1010, 0x8000f3af, 0xe000bf08, 0x47704770); /* nop.w; it eq; b 101a; bx lr; bx lr */
    packet_sync(a);
    packet_start(a, 0x1000);
    packet_atoms(a, "EEE");
    packet_address(a, 0x1004);
    packet_atoms(a, "E");
    packet_address(a, 0x1019);
    packet_atoms(a, "E");
    packet_address(a, 0x1004);
    assert_decodes(a, "start 1000 call>1010 1010 1014 1016 jcc>101a 101a ret>1004 1004 ijmp>1018 "
                      "1018 ret>1004 end");
}

static void passes_waits_only_where_they_are_traced(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    code_at(a, 0x1000, A64_WFI, A64_ISB, a64_b(-8));
    packet_sync(a);
    packet_start(a, 0x1000);
    packet_atoms(a, "EE");
    assert_decodes(a, "start 1000 1004 1008 jmp>1000 end");
    a->unit.idr2 |= 1U << 31;
    assert_decodes(a, "start 1000 1004 end");
}

static void cuts_a_block_at_an_exception(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    packet_sync(a);
    packet_start(a, 0x1000);
    packet_exception(a, EXCEPTION_DATA_FAULT, 0x1008, false);
    packet_context_and_address(a, 0x8000);
    assert_decodes(a, "start 1000 1004 int>8000 end");
}

static void holds_speculation_until_it_is_committed(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.idr8 = 8;
    begin_in_small_program(a);
    packet_atoms(a, "EE");
    packet_address(a, 0x1004);
    packet_atoms(a, "NE");
    packet_address(a, 0x1000);
    packet_bytes(a, 0x2f, 1); /* cancel the jump, and reverse the atom before it */
    packet_atoms(a, "EEE");
    packet_bytes(a, 0x2d, 3);
    assert_decodes(a, "start 1000 call>1010 1010 1014 ret>1004 1004 jcc>1004 end");
    packet_bytes(a, 0x00, 0x03, 0x2d, 3); /* discard the rest */
    assert_decodes(a, "start 1000 call>1010 1010 1014 ret>1004 1004 jcc>1004 end");
}

static void commits_with_cycle_counts(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.idr8 = 32;
    a->unit.idr0 &= ~(1U << 29);
    a->itrace = "i1i";
    packet_sync(a);
    packet_start(a, 0x1000);
    code_at(a, 0x1000, a64_b(0));
    packet_atoms(a, "EEEEEEEEEE");
    packet_bytes(a, 0x14, 0x0c, 0x05, 0x0e, 0x03, 0x81, 0x01); /* 2, 1 and 3, in each format */
    assert_decodes(a, "1000 1000 1000 1000 1000 1000");
}

static void follows_a_q_element_where_there_is_one_way(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    begin_in_small_program(a);
    packet_atoms(a, "E");
    packet_bytes(a, 0xa5, 0x01, 2); /* two instructions, to 1004 */
    packet_bytes(a, 0xac, 5);       /* five, through the loop */
    packet_bytes(a, 0x95, 0x00);
    packet_atoms(a, "E");
    assert_decodes(a,
                   "start 1000 call>1010 1010 1014 ret>1004 end !untold start 1000 call>1010 end");
}

static void passes_branches_up_to_a_source_address(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETE);
    code_at(a, 0x1000, a64_b_ne(64), a64_b_ne(64), A64_NOP, a64_b_ne(-12));
    packet_sync(a);
    packet_start(a, 0x1000);
    packet_source_address(a, 0x100c);
    assert_decodes(a, "start 1000 1004 1008 100c jcc>1000 end");
}

static void reports_a_failed_transaction(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETE);
    code_at(a, 0x1000, A64_TSTART, a64_b_ne(64));
    packet_sync(a);
    packet_start(a, 0x1000);
    packet_atoms(a, "E");
    packet_bytes(a, 0x0a);
    packet_atoms(a, "N");
    packet_bytes(a, 0x06, 0x31, 0x70);
    packet_context_and_address(a, 0x1004);
    packet_atoms(a, "E");
    assert_decodes(a, "start 1000 1004 abort>1004 1004 jcc>1044 end");
}

static void takes_thread_ids_from_the_vmid_at_el2(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETE);
    a->unit.config = 1 << 7 | 1 << 15;
    a->unit.idr2 = 0x1088;
    a->itrace = "i1i";
    begin_in_small_program(a);
    packet_bytes(a, 0x81, 0x70, 0x39, 0x30, 0, 0);
    packet_atoms(a, "E");
    assert_decodes(a, "#12345 1000");
}

static void dates_a_restart_by_its_next_timestamp(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->unit.config = CONFIG_TIMESTAMPS;
    a->itrace = "i1i";
    begin_in_small_program(a);
    packet_atoms(a, "E");
    packet_timestamp(a, 0x100);
    packet_bytes(a, 0x02, 0x05); /* only the low bits change */
    packet_atoms(a, "E");
    packet_start(a, 0x1004);
    packet_atoms(a, "N");
    packet_timestamp(a, 900);
    assert_decodes(a, "@256 1000 @261 1010 1014 @900 1004");
}

static void recovers_from_missing_code_at_the_next_address(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    begin_in_small_program(a);
    packet_start(a, 0x1008);
    packet_atoms(a, "E");
    packet_address(a, 0x70000);
    packet_atoms(a, "NEE");
    packet_address(a, 0x70100);
    packet_atoms(a, "E");
    packet_address(a, 0x1004);
    packet_atoms(a, "N");
    assert_decodes(a, "start 1008 ijmp>70000 end !no-code start 1004 end");
}

static void notices_code_that_is_not_what_ran(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    begin_in_small_program(a);
    packet_atoms(a, "E");
    packet_address(a, 0x1004);
    packet_atoms(a, "N");
    assert_decodes(a, "start 1000 call>1010 end !differs start 1004 end");
}

static void recovers_from_damage_and_overflow_at_the_next_sync(void **state)
{
    ASSEMBLER(a, PROTOCOL_ETM4);
    a->itrace = "i1i";
    packet_atoms(a, "EEE");
    begin_in_small_program(a);
    packet_atoms(a, "E");
    packet_bytes(a, 0x93, 0xf7, 0xf7); /* a reserved header */
    packet_sync(a);
    packet_start(a, 0x1004);
    packet_atoms(a, "N");
    packet_bytes(a, 0x9d, 0x01); /* an address that would swallow the next packet */
    packet_sync(a);
    packet_start(a, 0x1008);
    packet_atoms(a, "E");
    packet_bytes(a, 0x00, 0x05);
    packet_sync(a);
    packet_start(a, 0x1010);
    packet_atoms(a, "E");
    packet_bytes(a, 0x9a, 0x01); /* tracing stops in the middle of a packet */
    assert_decodes(a, "!no-sync 1000 !damage 1004 !damage 1008 !overflow 1010 1014");
}

TEST_MAIN(TEST(follows_atoms_and_addresses), TEST(accepts_broadcast_addresses),
          TEST(takes_targets_from_the_return_stack), TEST(switches_between_a32_and_t32),
          TEST(passes_waits_only_where_they_are_traced), TEST(cuts_a_block_at_an_exception),
          TEST(holds_speculation_until_it_is_committed), TEST(commits_with_cycle_counts),
          TEST(follows_a_q_element_where_there_is_one_way),
          TEST(passes_branches_up_to_a_source_address), TEST(reports_a_failed_transaction),
          TEST(takes_thread_ids_from_the_vmid_at_el2), TEST(dates_a_restart_by_its_next_timestamp),
          TEST(recovers_from_missing_code_at_the_next_address),
          TEST(notices_code_that_is_not_what_ran),
          TEST(recovers_from_damage_and_overflow_at_the_next_sync))
