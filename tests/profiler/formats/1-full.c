// The source of the firmware inside 1-full.tprof.gz, which gives every table of format 1 a row.
// It was linked with ../firmware/start.c and link.ld. Like that file, it must not change.
#include "../firmware/firmware.h"

enum { THREADS = 2, STACK_WORDS = 64, SAVED_WORDS = 16, ROUNDS = 3, TICKS = 2, READY = 4 };

#define ICSR REGISTER(0xe000ed04)
#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SENSOR_STATUS REGISTER(0x40021000)
#define SENSOR_DATA REGISTER(0x40021008)
#define PLAIN __attribute__((no_instrument_function)) WHOLE

static uint32_t stacks[THREADS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *saved_sp[THREADS];
static uint32_t switches;
static volatile uint32_t ticks;
static volatile uint32_t sum;
volatile uint32_t gain = 5;

// Runs 2 * rounds + 1 instructions.
__attribute__((naked)) PLAIN void spin(uint32_t rounds)
{
    __asm__(".syntax unified\n1: subs r0, #1\n bne 1b\n bx lr");
}

PLAIN void SysTick_Handler(void)
{
    if (++ticks == TICKS)
        SYST_CSR = 0;
}

PLAIN uint32_t *next_thread(uint32_t *sp)
{
    if (switches > 0)
        saved_sp[(switches - 1) % THREADS] = sp;
    return saved_sp[switches++ % THREADS];
}

__attribute__((naked)) PLAIN void PendSV_Handler(void)
{
    __asm__("mrs r0, psp\n cbz r0, 1f\n stmdb r0!, {r4-r11}\n"
            "1: bl next_thread\n ldmia r0!, {r4-r11}\n msr psp, r0\n"
            "mvn lr, #2\n bx lr");
}

WHOLE void yield(void)
{
    ICSR = 1 << 28;
    __asm__ volatile("dsb\n isb");
}

WHOLE void sample(uint32_t channel)
{
    sum += gain * SENSOR_DATA + channel;
    spin(10);
}

WHOLE void sleep_for_ticks(void)
{
    SYST_RVR = 499;
    SYST_CSR = 7;
    while (ticks < TICKS)
        __asm__ volatile("wfi");
}

WHOLE void sampler(void)
{
    for (;;) {
        sample(7);
        yield();
    }
}

WHOLE void supervisor(void)
{
    for (int i = 1; i < ROUNDS; i++)
        yield();
    sleep_for_ticks();
    finish(sum);
}

WHOLE void wait_for_sensor(void)
{
    while (!(SENSOR_STATUS & READY))
        continue;
}

static void create(int thread, void (*body)(void))
{
    uint32_t *sp = &stacks[thread][STACK_WORDS - SAVED_WORDS];
    sp[14] = (uint32_t)body & ~1U;
    sp[15] = 1 << 24;
    saved_sp[thread] = sp;
}

int main(void)
{
    static volatile uint16_t written[2] __attribute__((aligned(4)));
    written[0] = 0x2007; // movs r0, #7
    written[1] = 0x4770; // bx lr
    __asm__ volatile("dsb\n isb");
    ((void (*)(void))((uint32_t)written | 1))();
    wait_for_sensor();
    create(0, sampler);
    create(1, supervisor);
    __asm__ volatile("msr psp, %0" : : "r"(0));
    yield();
    return 1;
}
