; RUN: -O2 --emit=ir
declare void @opaque()
declare void @take(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: @copied_aggregate(
; CHECK-NOT: alloca
; CHECK: ret i32 %x
define i32 @copied_aggregate(i32 %x) {
  %a = alloca {i32, i32, i64}
  %b = alloca {i32, i32, i64}
  %in = getelementptr {i32, i32, i64}, ptr %a, i32 0, i32 1
  store i32 %x, ptr %in
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  %out = getelementptr i8, ptr %b, i64 4
  %r = load i32, ptr %out
  ret i32 %r
}

; CHECK-LABEL: @load_on_one_path(
; CHECK: call void @opaque()
; CHECK-NEXT: load i32, ptr %p
; CHECK: phi i32
; CHECK-NOT: load
; CHECK: ret
define i32 @load_on_one_path(ptr %p, i32 %x, i1 %c) {
  store i32 %x, ptr %p
  br i1 %c, label %call, label %join
call:
  call void @opaque()
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @escaped_slot(
; CHECK: call void @opaque()
; CHECK-NEXT: load i32
define i32 @escaped_slot() {
  %slot = alloca i32
  call void @take(ptr %slot)
  store i32 1, ptr %slot
  call void @opaque()
  %r = load i32, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: @types_differ(
; CHECK-NOT: store i32 0
; CHECK: ret i32 1
define i32 @types_differ(ptr %p, ptr %q) {
  store i32 0, ptr %p, !tbaa !3
  store i32 1, ptr %p, !tbaa !3
  store float 2.0, ptr %q, !tbaa !4
  %r = load i32, ptr %p, !tbaa !3
  ret i32 %r
}

; CHECK-LABEL: @neighbour(
; CHECK: [[INDEX:%.*]] = sext i32 %i to i64
; CHECK-NEXT: [[ELEMENT:%.*]] = getelementptr [4 x i8], ptr %p, i64 [[INDEX]]
; CHECK-NEXT: getelementptr i8, ptr [[ELEMENT]], i64 4
define ptr @neighbour(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %r = getelementptr i32, ptr %p, i32 %next
  ret ptr %r
}

; CHECK-LABEL: @two_bytes(
; CHECK: load i16, ptr %p, align 1
; CHECK-NEXT: @llvm.bswap.i16
define i32 @two_bytes(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %high = zext i8 %a to i32
  %low = zext i8 %b to i32
  %moved = shl i32 %high, 8
  %r = or i32 %moved, %low
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
