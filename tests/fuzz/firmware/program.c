// A small program with much to describe: types, inlined calls, a jump table and several frames. It
// compiles as C and as C++.
#include <stdarg.h>

#define KEEP __attribute__((noinline, used))

typedef struct Node {
    struct Node *next;
    enum { RED, BLACK } colour;
    union {
        float weight;
        char tag[4];
    } as;
} Node;

volatile int seed;
static Node root;

static inline __attribute__((always_inline)) int twice(int x)
{
    return x * 2 + seed;
}

KEEP int visit(const Node *node, int (*action)(int), long long bias)
{
    return node ? visit(node->next, action, bias + 1) ^ action(twice((int)bias)) : 0;
}

KEEP static int choose(int x)
{
    switch (x) {
    case 0:
        return seed + 7;
    case 1:
        return seed << 3;
    case 2:
        return twice(x);
    case 3:
        return seed ^ 0x12345678;
    case 4:
        return -seed;
    default:
        return x;
    }
}

KEEP int sum(int count, ...)
{
    volatile int *values = (int *)__builtin_alloca(count * sizeof(int));
    va_list arguments;
    va_start(arguments, count);
    for (int i = 0; i < count; i++)
        values[i] = va_arg(arguments, int);
    va_end(arguments);
    return choose(values[0]);
}

KEEP int run(void)
{
    return visit(&root, choose, seed) + sum(2, seed, 1);
}

#ifdef __cplusplus
extern "C" {
#endif

KEEP void Reset_Handler(void)
{
    seed = run();
    for (;;)
        continue;
}

// For -pg builds. The emulator traps the call, and never runs this.
__attribute__((naked, no_instrument_function)) void __gnu_mcount_nc(void)
{
    __asm__("b .");
}

#if __ARM_ARCH_PROFILE == 'M'
__attribute__((section(".vectors"), used)) static void *const vectors[16] = {
    (void *)0x20001000, (void *)Reset_Handler, (void *)Reset_Handler, (void *)Reset_Handler};
#endif

#ifdef __cplusplus
}
#endif
