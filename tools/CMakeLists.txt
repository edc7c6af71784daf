# The command, its source front ends, and its installation.
add_subdirectory(frontend)
add_subdirectory(explain)
add_subdirectory(driver)
add_subdirectory(package)
if(LIGHTC_FUZZERS)
  add_subdirectory(fuzz)
endif()
