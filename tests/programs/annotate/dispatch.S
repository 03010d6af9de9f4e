// Never run: x86-64 code with one branch of each type, for synthetic branch stacks to refer to.
    .text
    .globl _start
    .type _start, @function
_start:
top:
    dec %ecx
dispatch:
    jmp *%rax
case_a:
    inc %ebx
    inc %ebx
loop_back:
    jne top
case_b:
    nop
direct_call:
    call helper
virtual_call:
    call *%rdx
after_virtual_call:
    jmp top
    .size _start, . - _start

    .type helper, @function
helper:
    nop
helper_return:
    ret
    .size helper, . - helper
