# One fuzzer for each reader, named after the suffix of its files.
foreach(suffix ll sy cminus)
  add_executable(fuzz_${suffix} fuzz_reader.cpp)
  target_compile_definitions(fuzz_${suffix} PRIVATE INPUT_NAME="input.${suffix}")
  target_link_libraries(fuzz_${suffix} PRIVATE lightc_frontend lightir)
  target_link_options(fuzz_${suffix} PRIVATE -fsanitize=fuzzer)
endforeach()
