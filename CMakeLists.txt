cmake_minimum_required(VERSION 3.22)
project(lightc VERSION 0.1.0 DESCRIPTION "A quick x86-64 backend for Light IR and LLVM IR" LANGUAGES C CXX)

option(LIGHTC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIGHTC_BENCHMARKS "Build the benchmarks" OFF)
option(LIGHTC_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${LIGHTC_WERROR}>:-Werror>)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
# pkg-config names Abseil's libraries without a suffix, so the command can take the static ones and start sooner.
find_package(PkgConfig REQUIRED)
pkg_check_modules(ABSEIL REQUIRED absl_flat_hash_map absl_flat_hash_set absl_inlined_vector)

# The library is the IR and the code generator. Each adds its own sources.
add_library(lightir STATIC)
add_library(lightir::lightir ALIAS lightir)
target_include_directories(lightir PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(lightir PUBLIC cxx_std_17)
target_link_libraries(lightir PRIVATE Threads::Threads ${ABSEIL_LIBRARIES})
add_subdirectory(ir)
add_subdirectory(codegen)
