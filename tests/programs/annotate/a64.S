// Never run. A comment "=> KIND TARGET; TEXT" says what `perch annotate` must make of the line.
    .arch armv8.5-a+sve
    .text
    .globl _start
    .type _start, %function
_start:
    .cfi_startproc
    bti c                       // => -; bti c
    paciasp                     // => -; paciasp
    mov x1, #0x1234             // => -; #0x1234
    ldaddal x0, x1, [x2]        // => -; ldaddal x0, x1, [x2]
    ptrue p0.s                  // => -; ptrue p0.s
    adrp x19, table
    adrp x3, table
1:  ldr x2, [x19, :lo12:table+8] // => -; <table+0x8>
    add x4, x3, :lo12:table     // => -; !<table
    bl leaf                     // => call leaf
    cbz x0, 1b                  // => jump _start+0x1c
    tbz x0, #3, 2f              // => jump _start+0x38; #0x3
    b.ne 2f                     // => jump _start+0x38
    bl leaf+4                   // => jump leaf+0x4
2:  adrp x0, greeting
    add x0, x0, :lo12:greeting  // => -; "hello\n"
    ldr x5, 3f                  // => -; = 0x1122334455667788
    adr x6, leaf                // => -; <leaf>
    svc #0                      // => syscall
    blr x3                      // => indirect_call
    br x4                       // => indirect_jump
    b leaf                      // => tail_call leaf
    retaa                       // => return
    .balign 8
3:  .quad 0x1122334455667788
    .cfi_endproc
    .size _start, . - _start

    .type leaf, %function
leaf:
    nop
    ret
    .size leaf, . - leaf

    .section .rodata
greeting:
    .asciz "hello\n"
    .data
    .balign 8
    .type table, %object
table:
    .quad 1, 2
    .size table, 16
