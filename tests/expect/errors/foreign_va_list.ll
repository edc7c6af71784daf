; RUN: -O0 --emit=ir
; STATUS: 1
; RUN(FORCED): -O0 --emit=ir -mtriple=x86_64-linux-gnu
target triple = "arm64-apple-macosx14.0.0"
declare void @llvm.va_start(ptr)
define void @log(...) {
  %list = alloca ptr
; CHECK: :[[@LINE+3]]:13: error: this depends on the va_list of arm64-apple-macosx14.0.0
; CHECK: -mtriple
; FORCED: call void @llvm.va_start
  call void @llvm.va_start(ptr %list)
  ret void
}
