; What LLVM refuses, but has one meaning, is compiled with a warning.
; RUN: -O0 --emit=ir
; RUN(STRICT): -O0 --emit=ir --strict
; STATUS: 1
; CHECK: warning: '2.7' is not exactly a float
; CHECK: help: write it as 0x40059999A0000000
; CHECK: warning: '1' needs a decimal point in LLVM to be a double
; CHECK: warning: LLVM has no pointer to void
; CHECK: warning: LLVM takes only one declaration or definition of '@triple'
; CHECK: warning: LLVM expects this to be numbered %2 or higher
; CHECK: warning: '!7' is not defined
; CHECK: @near = global float 0x40059999A0000000
; CHECK: @whole = global double 1.000000e+00
; CHECK: define i32 @triple(i32 %arg0)
; CHECK: %op2 = mul i32 %arg0, 3
; CHECK: ret i32 %op2
; STRICT-COUNT-6: error:
; STRICT-NOT: define i32 @triple(i32 %arg0)
@near = global float 2.7
@whole = global double 1
@any = global void* null
declare i32 @triple(i32)
define i32 @triple(i32) {
  %1 = mul i32 %0, 3
  ret i32 %1, !note !7
}
