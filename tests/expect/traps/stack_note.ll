; Without this note the linker makes the stack executable. A module with no code needs it too.
; RUN: -O0
; CHECK: .section {{"?}}.note.GNU-stack
@only_data = global i32 1
