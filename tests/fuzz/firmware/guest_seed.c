// Code for the gap in guest.S, for the fuzzer to start from. KIND chooses what it does.
#include <stdint.h>

#define REG(address) (*(volatile uint32_t *)(address))
#define KEEP __attribute__((noipa))

#if __ARM_ARCH_PROFILE == 'M'
#define TRAP "bkpt 0xab"
#elif defined __thumb__
#define TRAP "svc 0xab"
#else
#define TRAP "svc 0x123456"
#endif

KEEP static int semihost(int operation, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
    const uintptr_t block[] = {a, b, c, d};
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = block;
    __asm__ volatile(TRAP : "+r"(r0) : "r"(r1) : "memory", "lr");
    return r0;
}

static inline void files(char *buffer)
{
    static const char *const names[] = {"file", ":tt", "../outside", "link"};
    for (unsigned i = 0; i < 4; i++) {
        uintptr_t name = (uintptr_t)names[i];
        unsigned length = 0;
        while (names[i][length])
            length++;
        int handle = semihost(0x01, name, 6, length, 0);
        semihost(0x05, handle, name, length, 0);
        semihost(0x0A, handle, 1, 0, 0);
        semihost(0x06, handle, (uintptr_t)buffer, 32, 0);
        semihost(0x0C, handle, 0, 0, 0);
        semihost(0x0F, name, length, name, 2);
        semihost(0x0E, name, length, 0, 0);
        semihost(0x10 + 2 * i, (uintptr_t)buffer, 40, 0, 0);
    }
}

KEEP static int recurse(int depth, volatile uint8_t *bytes)
{
    bytes[depth] = (uint8_t)(bytes[depth + 1] * 7 + depth);
    return depth ? recurse(depth - 1, bytes) * (int8_t)bytes[2] + 1 : 0;
}

static inline void arithmetic(uint32_t *words)
{
    uint64_t sum = words[0];
    for (int i = 0; i < 6; i++) {
        sum += (uint64_t)words[i] << 5 ^ (words[i + 1] >> i | 0x1234);
        words[i] = (int16_t)sum < 0 ? (uint32_t)(sum >> 32) : words[i] * 33 + (uint16_t)sum;
    }
    words[7] = recurse(3, (uint8_t *)words);
#ifdef __ARM_FP
    volatile float *reals = (float *)words;
    reals[8] = reals[9] < 2.5F ? (float)words[1] / reals[2] : reals[3] * reals[8] + 1;
    words[9] = (uint32_t)reals[8];
#endif
}

static inline void system_registers(uint32_t *words)
{
#if __ARM_ARCH_PROFILE == 'M'
    REG(0xE000ED9C) = 0x20000810; // an MPU region
    REG(0xE000EDA0) = 0x06000009;
    REG(0xE000ED94) = 5;
    REG(0xE000ED04) = 1 << 28; // PendSV
    REG(0xE000E200) = 2;
    words[0] = REG(0xE0001004) + REG(0xE000E018);
    __asm__ volatile("cpsid i\n svc 0\n cpsie i\n wfi\n mrs r0, control\n msr control, r0" ::
                         : "r0");
#elif !defined __thumb__
    __asm__ volatile("mrc p15, 0, r0, c1, c0, 0\n mcr p15, 0, r0, c1, c0, 0\n svc 0\n"
                     "mrs r0, cpsr\n msr cpsr_fc, r0" ::
                         : "r0");
    REG(0x10140010) = 1;
#endif
    for (uint32_t address = 0x40000000; address < 0x40005000; address += 0x1000) {
        REG(address) = 1;
        REG(address + 8) = 0x41;
    }
    while (!(REG(0x40021000) & 2))
        words[1]++;
}

__attribute__((section(".vectors"))) void start(int unused, uint32_t *data)
{
    (void)unused;
    KIND((void *)data);
}
