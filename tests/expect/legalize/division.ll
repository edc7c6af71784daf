; Division by a constant takes no division instruction, in scalars or vectors.
; RUN: -O0
; CHECK-NOT: div{{[bwlq]}}
; CHECK-NOT: call

define i32 @signed(i32 %x) {
  %q = sdiv i32 %x, 7
  ret i32 %q
}

define i64 @unsigned(i64 %x) {
  %r = urem i64 %x, 1000000007
  ret i64 %r
}

define i128 @power_of_two(i128 %x) {
  %q = udiv i128 %x, 1024
  ret i128 %q
}

define <8 x i16> @lanes(<8 x i16> %x) {
  %r = srem <8 x i16> %x, splat (i16 -10)
  ret <8 x i16> %r
}
