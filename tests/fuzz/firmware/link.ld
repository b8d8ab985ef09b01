/* Code at CODE and variables at DATA, which the command line defines. */
ENTRY(Reset_Handler)

SECTIONS
{
    .text CODE : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .ARM.extab : { *(.ARM.extab*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    .bss DATA (NOLOAD) : { *(.data*) *(.bss*) }
}
