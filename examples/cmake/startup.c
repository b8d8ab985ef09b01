// What happens before and after main.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define CPACR (*(volatile uint32_t *)0xE000ED88)

extern char __data_load[], __data_start[], __data_end[], __bss_start[], __bss_end[];

void __libc_init_array(void);
void initialise_monitor_handles(void);
int main(void);

void Reset_Handler(void)
{
    CPACR |= 0xF << 20; // turns the FPU on
    __asm volatile("dsb; isb" ::: "memory");
    memcpy(__data_start, __data_load, __data_end - __data_start);
    memset(__bss_start, 0, __bss_end - __bss_start);
    initialise_monitor_handles(); // opens stdout, by semihosting
    __libc_init_array();
    exit(main());
}

void HardFault_Handler(void)
{
    for (;;)
        continue;
}
