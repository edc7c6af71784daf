; A frame larger than the guard page is touched page by page, so that it cannot step over the guard.
; RUN: -O0
; RUN: -O2
; CHECK-LABEL: large:
; CHECK: testb %al, (%rsp,[[OFFSET:%[a-z0-9]+]])
; CHECK-NEXT: subq $4096, [[OFFSET]]
; CHECK: call
declare void @use(ptr)

define void @large() "probe-stack"="inline-asm" {
  %bytes = alloca [100000 x i8]
  call void @use(ptr %bytes)
  ret void
}
