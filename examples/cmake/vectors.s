@ The vector table, as far as this test needs it.
    .section .vectors, "a"
    .word __stack
    .word Reset_Handler
    .word 0
    .word HardFault_Handler
