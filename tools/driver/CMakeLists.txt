find_package(CLI11 REQUIRED)

add_executable(lightc main.cpp check.cpp command_line.cpp heap.cpp)
target_link_libraries(lightc PRIVATE lightc_explain lightc_frontend lightir CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS LIGHTC_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -Os)
add_dependencies(lightc lightc_runtime)

# Loading shared libraries would take longer than compiling a small module. Sanitizers need them, though.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(lightc PRIVATE -static)
endif()
