# GCC and newlib, for a Cortex-M4 with its FPU.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)

set(core "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard")
set(CMAKE_ASM_FLAGS_INIT ${core})
set(CMAKE_C_FLAGS_INIT ${core})
set(CMAKE_CXX_FLAGS_INIT ${core})
set(CMAKE_EXE_LINKER_FLAGS_INIT --specs=rdimon.specs)
