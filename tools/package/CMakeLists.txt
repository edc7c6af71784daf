# The installed tree finds its parts by relative paths, so it works from any prefix. The command expects the runtime
# in ../lib on every system.
install(TARGETS lightc lightir lightir_course lightc_runtime EXPORT lightir ARCHIVE DESTINATION lib)
install(EXPORT lightir NAMESPACE lightir:: FILE lightirTargets.cmake DESTINATION lib/cmake/lightir)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(lightirConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES lightirConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/lightirConfigVersion.cmake DESTINATION lib/cmake/lightir)

# The public headers: C++17, with no third-party type.
set(root ${PROJECT_SOURCE_DIR})
install(DIRECTORY ${root}/ir/core ${root}/ir/course DESTINATION include/lightir/ir
  PATTERN *.cpp EXCLUDE PATTERN CMakeLists.txt EXCLUDE PATTERN interner.hpp EXCLUDE)
foreach(header
    ir/support/arena ir/support/array_view ir/support/bits ir/support/error ir/support/scheduler
    ir/text/diagnostics ir/text/printer ir/text/source ir/verify/verify
    ir/analysis/dominators ir/analysis/loops ir/passes/pipeline
    codegen/lightc codegen/output_file codegen/toolchain)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${root}/${header}.hpp DESTINATION include/lightir/${folder})
endforeach()
install(FILES ${root}/runtime/lightc_runtime.h DESTINATION include)
install(FILES ${root}/docs/lightc.1 DESTINATION share/man/man1)
install(FILES ${root}/LICENSE DESTINATION share/doc/lightc RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The lightc maintainers")
set(CPACK_PACKAGE_DESCRIPTION "lightc compiles LLVM IR, SysY and Cminusf. This package also has the Light IR library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, binutils, libc6-dev (>= 2.32)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, libabsl-dev")
set(CPACK_STRIP_FILES ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
