// Never run. The comments are as in a64.S.
    .option norelax
    .text
    .globl _start
    .type _start, %function
_start:
1:  auipc a0, %pcrel_hi(table)
    addi a0, a0, %pcrel_lo(1b)  // => -; <table>
2:  c.beqz a0, 2b               // => jump _start+0x8
    bltu a0, a1, 1b             // => jump _start
    c.j 2b                      // => jump _start+0x8
    jal leaf                    // => call leaf
    jal leaf+2                  // => jump leaf+0x2
    amoadd.w a0, a1, (a2)       // => -; amoadd.w
    ecall                       // => syscall
    jalr a5                     // => indirect_call
    beqz a0, 4f
    jr a4                       // => indirect_jump
4:  auipc ra, %pcrel_hi(leaf)
    jalr ra, %pcrel_lo(4b)(ra)  // => call leaf
    j leaf                      // => tail_call leaf
    ret                         // => return
    .size _start, . - _start

    .type leaf, %function
leaf:
    nop
    ret
    .size leaf, . - leaf

    .data
    .type table, %object
table:
    .quad 1, 2
    .size table, 16
