// The core that an image's build attributes call for.
#include "loader/internal.h"

enum { FP_ARCH_VFPV4 = 5, FP_ARCH_FPV5 = 7 };

static bool is_named(const ArmAttributes *attributes, const char *name)
{
    return attributes->cpu_name != NULL && g_ascii_strcasecmp(attributes->cpu_name, name) == 0;
}

static const char *armv7_cpu_name(const Image *image)
{
    const ArmAttributes *attributes = &image->attributes;
    // Plain -march=armv7 names no profile.
    if (attributes->profile == 'M' || (attributes->profile == 0 && image->vector_tables->len > 0)) {
        return attributes->fp_arch != 0 ? "cortex-m4" : "cortex-m3";
    }
    if (attributes->profile == 'R') {
        return "cortex-r5";
    }
    bool needs_a7 = attributes->divide_extension || attributes->fp_arch >= FP_ARCH_VFPV4;
    return needs_a7 || is_named(attributes, "cortex-a7") ? "cortex-a7" : "cortex-a9";
}

const char *image_cpu_name(const Image *image)
{
    const ArmAttributes *attributes = &image->attributes;
    if (!attributes->present) {
        return image->vector_tables->len > 0 || (image->entry & 1) ? "cortex-m4" : "arm926ej-s";
    }
    switch (attributes->arch) {
    case ARM_ARCH_PRE_V4:
    case ARM_ARCH_V4:
    case ARM_ARCH_V4T:
        return "arm7tdmi";
    case ARM_ARCH_V5T:
    case ARM_ARCH_V5TE:
    case ARM_ARCH_V5TEJ:
        return "arm926ej-s";
    case ARM_ARCH_V6:
    case ARM_ARCH_V6KZ:
    case ARM_ARCH_V6K:
        return "arm1176jzf-s";
    case ARM_ARCH_V6T2:
    case ARM_ARCH_V7:
        return armv7_cpu_name(image);
    case ARM_ARCH_V6_M:
    case ARM_ARCH_V6S_M:
        return is_named(attributes, "cortex-m0plus") || is_named(attributes, "cortex-m0+")
                   ? "cortex-m0plus"
                   : "cortex-m0";
    case ARM_ARCH_V7E_M:
        return attributes->fp_arch >= FP_ARCH_FPV5 || is_named(attributes, "cortex-m7")
                   ? "cortex-m7"
                   : "cortex-m4";
    case ARM_ARCH_V8_M_BASELINE:
        return "cortex-m23";
    case ARM_ARCH_V8_M_MAINLINE:
    case ARM_ARCH_V8_1_M_MAINLINE:
        return "cortex-m33";
    case ARM_ARCH_V8_R:
        return "cortex-r5";
    default:
        return attributes->profile == 'M' ? "cortex-m33" : "cortex-a7";
    }
}

bool image_is_m_profile(const Image *image)
{
    return g_str_has_prefix(image_cpu_name(image), "cortex-m");
}
