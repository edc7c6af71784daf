; RUN: -O0 --emit=ir
; CHECK: define void @first() noinline optnone {
define void @first() noinline optnone {
  ret void
}
define void @second() {
  ret void
}
