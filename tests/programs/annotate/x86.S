// Never run. The comments are as in a64.S.
    .text
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
1:  mov $0x1234, %eax           // => -; $0x1234
    jne 1b                      // => jump _start
    call leaf                   // => call leaf
    call leaf+1                 // => jump leaf+0x1
    lock incl (%ebx)            // => -; lock incl
    rep stosb                   // => -; rep stosb
    vaddps %ymm0, %ymm1, %ymm2  // => -; vaddps
#ifdef __x86_64__
    mov table+4(%rip), %eax     // => -; <table+0x4>
    lea _start(%rip), %rax      // => -; <_start>
    syscall                     // => syscall
    call *8(%rax,%rbx,8)        // => indirect_call
    notrack jmp *%rax           // => indirect_jump
#else
    int $0x80                   // => syscall
    call *8(%eax,%ebx,4)        // => indirect_call
    jmp *%eax                   // => indirect_jump
#endif
    jg leaf                     // => tail_call leaf
    bnd jmp leaf                // => tail_call leaf
    rep ret                     // => return
    .cfi_endproc
    .size _start, . - _start

    .type leaf, @function
leaf:
    nop
    ret
    .size leaf, . - leaf

    .data
    .type table, @object
table:
    .long 1, 2
    .size table, 8
