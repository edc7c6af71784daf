# The command and its source front ends.
add_subdirectory(driver)
