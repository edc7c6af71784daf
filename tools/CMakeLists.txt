# The command, its source front ends, and its installation.
add_subdirectory(frontend)
add_subdirectory(driver)
add_subdirectory(package)
