; On every function, optnone is only clang's default at -O0.
; RUN: -O0 --emit=ir
; CHECK: define void @first() nounwind {
; CHECK: define void @second() alwaysinline {
define void @first() noinline nounwind optnone {
  ret void
}
define void @second() alwaysinline {
  ret void
}
