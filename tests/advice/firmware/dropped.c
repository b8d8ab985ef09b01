// Clang drops `mode` from the static functions, so its register holds something else.
volatile int sink;

__attribute__((noinline)) static void mode_first(int mode, int value)
{
    sink += value * mode;
}

__attribute__((noinline)) static void mode_last(int value, int mode)
{
    sink += value * mode;
}

__attribute__((noinline)) void external(int unused, int mode)
{
    (void)unused;
    sink += mode;
}

int main(void)
{
    for (int i = 0; i < 5; i++) {
        mode_first(3, sink + i);
        mode_last(sink + i, 9);
        external(i, 4);
    }
    return 0;
}
