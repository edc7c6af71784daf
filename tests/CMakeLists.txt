find_package(GTest REQUIRED)
include(GoogleTest)

# The newest LLVM is the reference. Where there is none, the tests that need it fail.
foreach(version RANGE 22 14 -1)
  list(APPEND lli_names lli-${version})
endforeach()
find_program(LIGHTC_LLI NAMES ${lli_names} lli DOC "The lli that the tests compare with; clang and FileCheck are beside it")
file(REAL_PATH ${LIGHTC_LLI} lli_path)
cmake_path(GET lli_path PARENT_PATH llvm_folder)

# The tests' own code is not worth optimising.
add_compile_options(-O0)
set(CMAKE_UNITY_BUILD ${LIGHTC_UNITY})

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(test_harness STATIC ${harness_sources})
target_include_directories(test_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_harness PUBLIC GTest::gmock GTest::gtest_main)
set_property(SOURCE harness/process.cpp PROPERTY COMPILE_DEFINITIONS
  LIGHTC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LIGHTC_BUILD_DIR="${PROJECT_BINARY_DIR}" LIGHTC_LLVM_DIR="${llvm_folder}")
add_dependencies(test_harness lightc_runtime)

# Tests that drive the command as a user does. A new case file relinks them, so that CTest learns of it.
file(GLOB command_sources CONFIGURE_DEPENDS command/*.cpp)
file(GLOB_RECURSE case_files CONFIGURE_DEPENDS programs/* expect/*)
add_executable(command_tests ${command_sources})
target_link_libraries(command_tests PRIVATE test_harness)
set_property(TARGET command_tests PROPERTY LINK_DEPENDS ${case_files})
gtest_discover_tests(command_tests DISCOVERY_MODE PRE_TEST)

# Tests that link the library.
file(GLOB library_sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(library_tests ${library_sources})
target_link_libraries(library_tests PRIVATE test_harness lightir::course)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST)

# The manual's examples, which command_tests runs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples ${PROJECT_BINARY_DIR}/examples)
