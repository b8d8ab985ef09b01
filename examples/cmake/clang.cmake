# Clang and lld, for a Cortex-M4 with its FPU. The libraries and their headers are GCC's.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)

set(core "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard")

function(ask_gcc variable option)
    separate_arguments(command UNIX_COMMAND "arm-none-eabi-g++ ${core} ${option}")
    execute_process(COMMAND ${command} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(${variable} ${answer} PARENT_SCOPE)
endfunction()

ask_gcc(version -dumpversion)
ask_gcc(variant -print-multi-directory)
ask_gcc(libgcc -print-libgcc-file-name)
ask_gcc(sysroot -print-file-name=../../../arm-none-eabi)
cmake_path(GET libgcc PARENT_PATH crt)
set(cxx ${sysroot}/include/c++/${version})

set(CMAKE_ASM_FLAGS_INIT "--target=arm-none-eabi ${core}")
set(CMAKE_C_FLAGS_INIT "--target=arm-none-eabi --sysroot=${sysroot} ${core} -fshort-enums")
set(CMAKE_CXX_FLAGS_INIT
    "${CMAKE_C_FLAGS_INIT} -isystem ${cxx} -isystem ${cxx}/arm-none-eabi/${variant}")

# Without --target2=rel, lld misreads the tables of GCC's libraries, and a throw crashes.
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-nostdlib -Wl,--target2=rel -L${sysroot}/lib/${variant} ${crt}/crti.o ${crt}/crtbegin.o")
set(CMAKE_C_STANDARD_LIBRARIES "-lm -lc -lrdimon ${libgcc} ${crt}/crtend.o ${crt}/crtn.o")
set(CMAKE_CXX_STANDARD_LIBRARIES "-lstdc++ ${CMAKE_C_STANDARD_LIBRARIES}")
