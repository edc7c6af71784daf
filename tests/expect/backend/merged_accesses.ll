; RUN: -O2 --emit=ir

; CHECK-LABEL: @big_endian_load
; CHECK: load i16
; CHECK-NEXT: @llvm.bswap.i16
; CHECK-NOT: load
define i32 @big_endian_load(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %high = load i8, ptr %p
  %low = load i8, ptr %q
  %wide_high = zext i8 %high to i32
  %wide_low = zext i8 %low to i32
  %shifted = shl i32 %wide_high, 8
  %both = or i32 %shifted, %wide_low
  ret i32 %both
}

; CHECK-LABEL: @constant_stores
; CHECK-NOT: store i8
; CHECK: store i16 513, ptr %p
define void @constant_stores(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  store i8 1, ptr %p
  ret void
}
