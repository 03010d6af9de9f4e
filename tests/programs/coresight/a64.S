/* Serves as a program, a library, a kernel and a module. */
    .text
    .globl _start, spin
    .protected spin

    .type _start, %function
_start:
    nop
    bl spin
    ret
    .size _start, . - _start

    .type spin, %function
spin:
1:  subs x0, x0, #1
    b.eq 2f
    nop
    b 1b
2:  ret
    .size spin, . - spin
