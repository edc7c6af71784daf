# The headers that the course's programs include by bare name.
add_library(lightir_course INTERFACE)
add_library(lightir::course ALIAS lightir_course)
set_target_properties(lightir_course PROPERTIES EXPORT_NAME course)
target_include_directories(lightir_course INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/lightir/ir/course>)
target_link_libraries(lightir_course INTERFACE lightir)
