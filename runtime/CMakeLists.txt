add_library(lightc_runtime STATIC input.c output.c timers.c)
set_target_properties(lightc_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON C_STANDARD 11)
target_include_directories(lightc_runtime PRIVATE ${PROJECT_SOURCE_DIR})
# The archive goes into users' programs, so it is built the same way whatever the build type, and must call nothing
# that they may define (libc.h).
target_compile_options(lightc_runtime PRIVATE -O2 -ffreestanding -fno-sanitize=all -fno-lto -fno-profile-arcs)
