; RUN: --run
; STATUS: 3
; CHECK: 42
declare void @output(i32)

define i32 @main() {
  call void @output(i32 42)
  ret i32 3
}
