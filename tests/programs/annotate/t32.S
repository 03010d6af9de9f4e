// Never run. The comments are as in a64.S.
    .syntax unified
    .arch armv7-a
    .fpu vfpv3-d16
    .text
    .thumb
    .globl _start
    .type _start, %function
_start:
    .fnstart
    .cantunwind
    push {r4, lr}
1:  movw r0, #0x1234            // => -; #0x1234
    cbz r0, 2f                  // => jump _start+0x12
    bne.n 1b                    // => jump _start+0x2
    bls.w 2f                    // => jump _start+0x12
    it eq
    addeq r0, r1, r2            // => -; addeq r0, r1, r2
2:  ldr r3, 4f
3:  add r3, pc                  // => -; <table>
    movw r2, #:lower16:table
    movt r2, #:upper16:table    // => -; <table>
    ldr r1, 5f                  // => -; = 0xdeadbeef
    blx in_arm                  // => call in_arm
    bl leaf                     // => call leaf
    bl leaf+2                   // => jump leaf+0x2
    tbb [pc, r0]                // => indirect_jump
6:  .byte (7f - 6b) / 2, (8f - 6b) / 2, (9f - 6b) / 2, (9f - 6b) / 2
7:  svc #0                      // => syscall
8:  blx r3                      // => indirect_call
9:  b.w leaf                    // => tail_call leaf
    it ne
    popne {r4, pc}              // => return; popne
    bx lr                       // => return
    .balign 4
4:  .word table - (3b + 4)
5:  .word 0xdeadbeef
    .fnend
    .size _start, . - _start

    .type leaf, %function
leaf:
    .fnstart
    nop
    bx lr
    .fnend
    .size leaf, . - leaf

    .arm
    .balign 4
    .type in_arm, %function
in_arm:
1:  subs r0, r0, #255           // => -; #255|#0xff
    blt 1b                      // => jump in_arm
    ldr r3, 3f
2:  add r3, pc, r3              // => -; <table>
    blx leaf                    // => call leaf
    blne in_arm                 // => call in_arm
    addls pc, pc, r0, lsl #2    // => indirect_jump
    ldr pc, [sp], #4            // => return
3:  .word table - (2b + 8)
    .size in_arm, . - in_arm

    .data
    .type table, %object
table:
    .word 1, 2
    .size table, 8
    .globl __aeabi_unwind_cpp_pr0
__aeabi_unwind_cpp_pr0:
