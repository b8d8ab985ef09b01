// A unit test that runs on the target: a calculator in reverse Polish notation, which throws on
// bad input. The number of failures is the exit status.
#include <cstdio>

namespace
{

struct Error {
    const char *what;
};

class Stack
{
  public:
    void push(float value)
    {
        if (size == CAPACITY)
            throw Error{"too many operands"};
        values[size++] = value;
    }

    float pop()
    {
        if (size == 0)
            throw Error{"too few operands"};
        return values[--size];
    }

  private:
    static constexpr int CAPACITY = 8;
    float values[CAPACITY] = {};
    int size = 0;
};

} // namespace

// A budget needs a function to judge, so this one is kept out of line.
[[gnu::noinline]] float evaluate(const char *text)
{
    Stack stack;
    for (; *text != '\0'; text++) {
        if (*text >= '0' && *text <= '9')
            stack.push(*text - '0');
        else if (*text == '+')
            stack.push(stack.pop() + stack.pop());
        else if (*text == '*')
            stack.push(stack.pop() * stack.pop());
        else
            throw Error{"unknown operator"};
    }
    return stack.pop();
}

static bool is_refused(const char *text)
{
    try {
        evaluate(text);
        return false;
    } catch (const Error &error) {
        std::printf("%s: %s\n", text, error.what);
        return true;
    }
}

int main()
{
    int failures = 0;
    failures += evaluate("12+") != 3;
    failures += evaluate("12+34+*") != 21;
    failures += !is_refused("1+");
    failures += !is_refused("12?");
    failures += !is_refused("123456789");
    std::printf("%d failures\n", failures);
    return failures;
}
