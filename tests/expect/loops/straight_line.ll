; RUN: --passes=vectorize_straight_line,remove_dead_code --verify --emit=ir

; CHECK-LABEL: @scale
; CHECK: load <2 x double>
; CHECK: fmul <2 x double>
; CHECK: store <2 x double>
define void @scale(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load double, ptr %p
  %x = fmul double %a, 2.0
  store double %x, ptr %p
  %b = load double, ptr %q
  %y = fmul double %b, 3.0
  store double %y, ptr %q
  ret void
}

; The second load may read what the first store wrote.
; CHECK-LABEL: @overlapping
; CHECK-NOT: <2 x
; CHECK: ret void
define void @overlapping(ptr %to, ptr %from) {
  %a = load i64, ptr %from
  store i64 %a, ptr %to
  %from1 = getelementptr i8, ptr %from, i64 8
  %to1 = getelementptr i8, ptr %to, i64 8
  %b = load i64, ptr %from1
  store i64 %b, ptr %to1
  ret void
}
