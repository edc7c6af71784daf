cmake_minimum_required(VERSION 3.22)
project(lightir_examples CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET lightir::lightir)
  find_package(lightir REQUIRED)
endif()

foreach(name generator generator_2020 course_pass)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE lightir::course)
endforeach()

add_executable(make_program make_program.cpp)
target_link_libraries(make_program PRIVATE lightir::lightir)
target_compile_definitions(make_program PRIVATE RUNTIME="$<TARGET_FILE:lightir::runtime>")
add_dependencies(make_program lightir::runtime)
