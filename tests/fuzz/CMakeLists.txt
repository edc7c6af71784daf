# Needs clang, with the sanitizers and -fsanitize=fuzzer-no-link in CMAKE_CXX_FLAGS (docs/testing.md).
add_executable(fuzz_readers readers.cpp)
target_link_libraries(fuzz_readers PRIVATE lightc_frontend)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
