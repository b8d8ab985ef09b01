/* The memory of an STM32F407. */
ENTRY(Reset_Handler)

MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
    RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 128K
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) KEEP(*(.init)) KEEP(*(.fini)) } >FLASH
    .rodata : { *(.rodata*) } >FLASH
    .ARM.extab : { *(.ARM.extab*) } >FLASH
    .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } >FLASH
    .init_array : { __init_array_start = .; KEEP(*(.init_array*)) __init_array_end = .; } >FLASH
    .data : ALIGN(8) { __data_start = .; *(.data*) __data_end = .; } >RAM AT>FLASH
    .bss : { __bss_start = .; *(.bss*) *(COMMON) . = ALIGN(8); __bss_end = .; } >RAM

    __data_load = LOADADDR(.data);
    end = __bss_end;
    __stack = ORIGIN(RAM) + LENGTH(RAM);
}
