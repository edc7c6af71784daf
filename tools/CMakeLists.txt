# The command and its source front ends.
