// Seeded operands in every mode, against the host's IEEE 754 arithmetic and its exception flags.
// What IEEE 754 leaves open, such as which NaN comes out, is in test_examples.c.
#include "cpu/fp/host.h"
#include "tests/support/support.h"

#include <fenv.h>

typedef enum { ADD, SUB, MUL, DIV, MUL_ADD, SQRT, ROUND_INT, CONVERT, OPERATIONS } Operation;

typedef struct {
    Operation operation;
    FpFormat format;
    uint64_t x, y, z;
} Problem;

typedef struct {
    uint64_t bits;
    uint32_t flags;
} Answer;

static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

static int trials(void)
{
    return is_full_run() ? 3000000 : 30000;
}

static uint64_t random_bits(GRand *rand)
{
    uint64_t high = g_rand_int(rand);
    return high << 32 | g_rand_int(rand);
}

// Favours the ends and the middle of the exponent range, and fractions with long runs of one bit.
static uint64_t random_value(GRand *rand, FpFormat format)
{
    int32_t top = (int32_t)(fp_infinity(format) >> fp_fraction_bits(format));
    int32_t centres[] = {0,
                         top,
                         top / 2,
                         top / 2 + 16,
                         top / 2 - 16,
                         top / 2 + 126,
                         top / 2 - 126,
                         top / 4,
                         g_rand_int_range(rand, 0, top)};
    int32_t spread = g_rand_boolean(rand) ? 1 : 20;
    int32_t exponent = centres[g_rand_int_range(rand, 0, G_N_ELEMENTS(centres))] +
                       g_rand_int_range(rand, -spread, spread + 1);

    uint64_t fraction = g_rand_int_range(rand, 0, 3) == 0 ? 0 : random_bits(rand);
    if (g_rand_boolean(rand))
        fraction >>= g_rand_int_range(rand, 0, 64);
    if (g_rand_boolean(rand))
        fraction <<= g_rand_int_range(rand, 0, (int32_t)fp_fraction_bits(format));
    if (g_rand_int_range(rand, 0, 3) == 0)
        fraction = ~fraction;
    uint64_t sign = g_rand_boolean(rand) ? fp_sign_bit(format) : 0;
    return sign | (uint64_t)CLAMP(exponent, 0, top) << fp_fraction_bits(format) |
           (fraction & (fp_min_normal(format) - 1));
}

static double value_of(FpFormat format, uint64_t bits)
{
    return format == FP_SINGLE ? host_single(bits) : host_double(bits);
}

static FpFormat result_format(const Problem *problem)
{
    if (problem->operation != CONVERT)
        return problem->format;
    return problem->format == FP_SINGLE ? FP_DOUBLE : FP_SINGLE;
}

static uint64_t host_in_single(Operation operation, float x, float y, float z)
{
    switch (operation) {
    case ADD:
        return single_bits(x + y);
    case SUB:
        return single_bits(x - y);
    case MUL:
        return single_bits(x * y);
    case DIV:
        return single_bits(x / y);
    case MUL_ADD:
        return single_bits(fmaf(x, y, z));
    case SQRT:
        return single_bits(sqrtf(x));
    case ROUND_INT:
        return single_bits(rintf(x));
    default:
        return double_bits(x);
    }
}

static uint64_t host_in_double(Operation operation, double x, double y, double z)
{
    switch (operation) {
    case ADD:
        return double_bits(x + y);
    case SUB:
        return double_bits(x - y);
    case MUL:
        return double_bits(x * y);
    case DIV:
        return double_bits(x / y);
    case MUL_ADD:
        return double_bits(fma(x, y, z));
    case SQRT:
        return double_bits(sqrt(x));
    case ROUND_INT:
        return double_bits(rint(x));
    default:
        return single_bits((float)x);
    }
}

// The volatile accesses keep the arithmetic between the calls that set the mode and read the flags.
static Answer ask_host(const volatile Problem *p, Rounding rounding)
{
    fesetround(host_modes[rounding]);
    feclearexcept(FE_ALL_EXCEPT);
    volatile uint64_t bits =
        p->format == FP_SINGLE
            ? host_in_single(p->operation, host_single(p->x), host_single(p->y), host_single(p->z))
            : host_in_double(p->operation, host_double(p->x), host_double(p->y), host_double(p->z));
    int raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);
    return (Answer){
        bits, (raised & FE_INVALID ? FPSCR_IOC : 0) | (raised & FE_DIVBYZERO ? FPSCR_DZC : 0) |
                  (raised & FE_OVERFLOW ? FPSCR_OFC : 0) | (raised & FE_INEXACT ? FPSCR_IXC : 0)};
}

static uint64_t flush_input(FpFormat format, uint64_t bits, uint32_t *fpscr)
{
    bool subnormal = fp_abs(format, bits) != 0 && fp_abs(format, bits) < fp_min_normal(format);
    if (!subnormal || !(*fpscr & FPSCR_FZ))
        return bits;
    *fpscr |= FPSCR_IDC;
    return bits & fp_sign_bit(format);
}

// The host's underflow flag is not used, because x86 detects tininess after rounding. A result is
// tiny before rounding if it is not an exact zero, and is below normal when rounded towards zero.
static Answer expected_answer(Problem problem, uint32_t fpscr)
{
    problem.x = flush_input(problem.format, problem.x, &fpscr);
    problem.y = flush_input(problem.format, problem.y, &fpscr);
    problem.z = flush_input(problem.format, problem.z, &fpscr);
    Answer answer = ask_host(&problem, (fpscr & FPSCR_RMODE) >> FPSCR_RMODE_SHIFT);

    FpFormat format = result_format(&problem);
    uint64_t truncated = fp_abs(format, ask_host(&problem, ROUND_ZERO).bits);
    bool inexact = answer.flags & FPSCR_IXC;
    bool tiny = truncated < fp_min_normal(format) && (truncated != 0 || inexact) &&
                problem.operation != ROUND_INT;
    if (tiny && (fpscr & FPSCR_FZ))
        return (Answer){answer.bits & fp_sign_bit(format), fpscr | FPSCR_UFC};
    return (Answer){answer.bits, fpscr | answer.flags | (tiny && inexact ? FPSCR_UFC : 0)};
}

static uint64_t solve(const Problem *p, uint32_t *fpscr)
{
    switch (p->operation) {
    case ADD:
        return fp_add(p->format, p->x, p->y, fpscr);
    case SUB:
        return fp_sub(p->format, p->x, p->y, fpscr);
    case MUL:
        return fp_mul(p->format, p->x, p->y, fpscr);
    case DIV:
        return fp_div(p->format, p->x, p->y, fpscr);
    case MUL_ADD:
        return fp_mul_add(p->format, p->z, p->x, p->y, fpscr);
    case SQRT:
        return fp_sqrt(p->format, p->x, fpscr);
    case ROUND_INT:
        return fp_round_int(p->format, p->x, ROUND_FPSCR, true, fpscr);
    default:
        return fp_convert(result_format(p), p->format, p->x, fpscr);
    }
}

static Problem random_problem(GRand *rand, Operation operation, FpFormat format)
{
    Problem problem = {operation, format, random_value(rand, format), 0, 0};
    if (operation <= MUL_ADD)
        problem.y = random_value(rand, format);
    if (operation == MUL_ADD && g_rand_boolean(rand))
        problem.z = random_value(rand, format);
    else if (operation == MUL_ADD) // all but the low half of the product cancels
        problem.z =
            fp_neg(format, ask_host(&(Problem){MUL, format, problem.x, problem.y, 0}, 0).bits);
    // IEEE 754 does not say whether infinity * 0 + NaN is invalid.
    if (isnan(value_of(format, problem.z)))
        problem.z = 0;
    return problem;
}

// With IXC set and rounding to nearest, the product takes its fast path.
static uint32_t random_fpscr(GRand *rand)
{
    uint32_t varied = FPSCR_IXC | FPSCR_FZ | (g_rand_boolean(rand) ? FPSCR_RMODE : 0);
    return g_rand_int(rand) & varied;
}

START_TEST(arithmetic_matches)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(_i);
    for (int trial = 0; trial < trials(); trial++) {
        Problem problem = random_problem(rand, _i, trial & 1 ? FP_DOUBLE : FP_SINGLE);
        uint32_t before = random_fpscr(rand);
        Answer expected = expected_answer(problem, before);
        uint32_t fpscr = before;
        uint64_t bits = solve(&problem, &fpscr);

        FpFormat format = result_format(&problem);
        bool both_nan = isnan(value_of(format, bits)) && isnan(value_of(format, expected.bits));
        if ((bits != expected.bits && !both_nan) || fpscr != expected.flags)
            ck_abort_msg("%lx, %lx, %lx under %x: got %lx and %x, not %lx and %x", problem.x,
                         problem.y, problem.z, before, bits, fpscr, expected.bits, expected.flags);
    }
}
END_TEST

START_TEST(order_matches)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int trial = 0; trial < trials(); trial++) {
        FpFormat format = trial & 1 ? FP_DOUBLE : FP_SINGLE;
        uint64_t x = random_value(rand, format);
        uint64_t y = trial % 5 == 0 ? x : random_value(rand, format);
        uint32_t fpscr = random_fpscr(rand);
        uint32_t expected_fpscr = fpscr;
        double a = value_of(format, flush_input(format, x, &expected_fpscr));
        double b = value_of(format, flush_input(format, y, &expected_fpscr));
        FpOrder order = a < b ? FP_LESS : a > b ? FP_GREATER : a == b ? FP_EQUAL : FP_UNORDERED;
        expected_fpscr |= order == FP_UNORDERED ? FPSCR_IOC : 0;

        bool right = fp_compare(format, x, y, true, &fpscr) == order && fpscr == expected_fpscr;
        if (order != FP_UNORDERED)
            right = right && value_of(format, fp_max_num(format, x, y, &fpscr)) == fmax(a, b) &&
                    value_of(format, fp_min_num(format, x, y, &fpscr)) == fmin(a, b);
        if (!right)
            ck_abort_msg("%lx, %lx under %x", x, y, fpscr);
    }
}
END_TEST

static double to_integral(double value, Rounding rounding)
{
    static double (*const functions[])(double) = {nearbyint, ceil, floor, trunc, round};
    return functions[rounding](value);
}

static FixedFormat random_fixed_format(GRand *rand)
{
    uint32_t bits = g_rand_boolean(rand) ? 16 : 32;
    uint32_t fraction_bits = g_rand_boolean(rand) ? 0 : g_rand_int(rand) % (bits + 1);
    return (FixedFormat){bits, fraction_bits, g_rand_boolean(rand)};
}

START_TEST(conversion_to_fixed_point_matches)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    for (int trial = 0; trial < trials(); trial++) {
        FpFormat format = trial & 1 ? FP_DOUBLE : FP_SINGLE;
        FixedFormat fixed = random_fixed_format(rand);
        Rounding rounding = g_rand_int_range(rand, 0, ROUND_FPSCR);
        uint64_t x = random_value(rand, format);

        double scaled = ldexp(value_of(format, x), (int)fixed.fraction_bits);
        double integral = to_integral(scaled, rounding);
        double end = ldexp(1, (int)fixed.bits - fixed.is_signed);
        double expected = isnan(scaled) ? 0 : CLAMP(integral, fixed.is_signed ? -end : 0, end - 1);
        uint32_t flags = expected != integral ? FPSCR_IOC : expected != scaled ? FPSCR_IXC : 0;

        uint32_t fpscr = 0;
        int64_t result = fp_to_fixed(fixed, format, x, rounding, &fpscr);
        if (result != (int64_t)expected || fpscr != flags)
            ck_abort_msg("%lx: got %ld and %x, not %.0f and %x", x, result, fpscr, expected, flags);
    }
}
END_TEST

START_TEST(conversion_from_fixed_point_matches)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    for (int trial = 0; trial < trials(); trial++) {
        FixedFormat fixed = random_fixed_format(rand);
        Rounding rounding = g_rand_int_range(rand, 0, ROUND_AWAY);
        uint32_t x = (uint32_t)random_value(rand, FP_DOUBLE);

        int64_t as_signed = fixed.bits == 16 ? (int16_t)x : (int32_t)x;
        int64_t as_unsigned = fixed.bits == 16 ? (uint16_t)x : x;
        double integer = (double)(fixed.is_signed ? as_signed : as_unsigned);
        uint64_t exact = double_bits(ldexp(integer, -(int)fixed.fraction_bits));
        Answer single = ask_host(&(Problem){CONVERT, FP_DOUBLE, exact, 0, 0}, rounding);

        uint32_t fpscr = 0;
        if (fp_from_fixed(FP_DOUBLE, fixed, x, rounding, &fpscr) != exact || fpscr != 0 ||
            fp_from_fixed(FP_SINGLE, fixed, x, rounding, &fpscr) != single.bits ||
            fpscr != single.flags)
            ck_abort_msg("%x with %u fraction bits", x, fixed.fraction_bits);
    }
}
END_TEST

// Of a finite number, in either half-precision format.
static double half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

START_TEST(every_finite_half_widens_exactly)
{
    for (uint32_t half = 0; half <= UINT16_MAX; half++) {
        uint32_t modes = FPSCR_FZ | ((half & 0x7C00) == 0x7C00 ? FPSCR_AHP : 0);
        uint32_t fpscr = modes;
        uint64_t single = fp_convert(FP_SINGLE, FP_HALF, half, &fpscr);
        if (single != single_bits((float)half_value(half)) || fpscr != modes)
            ck_abort_msg("%x gave %lx and %x", half, single, fpscr);
    }
}
END_TEST

START_TEST(conversion_to_half_matches)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);
    for (int trial = 0; trial < trials(); trial++) {
        FpFormat format = trial & 1 ? FP_DOUBLE : FP_SINGLE;
        Rounding rounding = g_rand_int_range(rand, 0, ROUND_AWAY);
        uint64_t x = random_value(rand, format);
        double value = value_of(format, x);
        if (!(fabs(value) <= 65504))
            continue;

        bool tiny = fabs(value) < 0x1p-14;
        int unit = tiny ? -24 : ilogb(value) - 10;
        double expected = ldexp(to_integral(ldexp(value, -unit), rounding), unit);
        uint32_t flags = expected == value ? 0 : FPSCR_IXC | (tiny ? FPSCR_UFC : 0);

        uint32_t fpscr = rounding << FPSCR_RMODE_SHIFT;
        uint64_t half = fp_convert(FP_HALF, format, x, &fpscr);
        if (double_bits(half_value(half)) != double_bits(expected) ||
            (fpscr & FPSCR_FLAGS) != flags)
            ck_abort_msg("%a gave %lx and %x", value, half, fpscr);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("floating point against the host");
    TCase *tcase = test_case(suite, "properties");
    tcase_add_loop_test(tcase, arithmetic_matches, 0, OPERATIONS);
    tcase_add_test(tcase, order_matches);
    tcase_add_test(tcase, conversion_to_fixed_point_matches);
    tcase_add_test(tcase, conversion_from_fixed_point_matches);
    tcase_add_test(tcase, every_finite_half_widens_exactly);
    tcase_add_test(tcase, conversion_to_half_matches);
    return suite;
}
