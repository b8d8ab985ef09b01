cmake_minimum_required(VERSION 3.21)
project(calculator C CXX ASM)

add_executable(calculator.elf calculator.cpp startup.c vectors.s)
target_compile_options(calculator.elf PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-O2;-g;-flto;-Wall;-Wextra>")
target_link_options(calculator.elf PRIVATE
    -O2 -flto -T${PROJECT_SOURCE_DIR}/calculator.ld -Wl,--gc-sections)

find_program(THUMBPRINT thumbprint HINTS ${PROJECT_SOURCE_DIR}/../../build REQUIRED)

# One test runs the firmware, and a second holds that run to a budget.
enable_testing()
add_test(NAME run
    COMMAND ${THUMBPRINT} run --timeout 60 -o calculator.tprof $<TARGET_FILE:calculator.elf>)
add_test(NAME budget
    COMMAND ${THUMBPRINT} check calculator.tprof --max-cycles evaluate=20000 --max-stack 2K)
set_tests_properties(run PROPERTIES FIXTURES_SETUP profile)
set_tests_properties(budget PROPERTIES FIXTURES_REQUIRED profile)
