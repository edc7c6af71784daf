add_library(lightc_runtime STATIC input.c output.c timers.c)
add_library(lightir::runtime ALIAS lightc_runtime)
set_target_properties(lightc_runtime PROPERTIES EXPORT_NAME runtime POSITION_INDEPENDENT_CODE ON C_STANDARD 11)
target_include_directories(lightc_runtime PRIVATE ${PROJECT_SOURCE_DIR})
# The archive goes into users' programs, so it is built the same way whatever the build type, and must call nothing
# that they may define (libc.h).
target_compile_options(lightc_runtime PRIVATE -O2 -ffreestanding -fno-sanitize=all -fno-lto -fno-profile-arcs)
