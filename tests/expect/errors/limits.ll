; RUN: -O0
; STATUS: 1
; CHECK: error: this integer is wider than the limit of 65536 bits
@wide = global i65537 0
; CHECK: error: this vector is longer than the limit
@long = global <4097 x i8> zeroinitializer
; CHECK: error: this type is larger than the limit of 1024 GiB
@large = global [18446744073709551615 x i64] zeroinitializer
; CHECK: error: this number does not fit in 64 bits
@larger = global [18446744073709551616 x i8] zeroinitializer
; CHECK: error: this alignment is above the limit
@aligned = global i8 0, align 4294967296
; CHECK: error: this alloca is larger than the limit
define void @frame() {
  %slot = alloca i64, i64 1099511627776
  ret void
}
