; RUN: -O0
; STATUS: 1
; CHECK: unknown_intrinsic.ll:[[@LINE+4]]:{{[0-9]+}}: error: the intrinsic `llvm.x86.sha1msg1` is not supported

declare <4 x i32> @llvm.x86.sha1msg1(<4 x i32>, <4 x i32>)
define <4 x i32> @round(<4 x i32> %a) {
  %b = call <4 x i32> @llvm.x86.sha1msg1(<4 x i32> %a, <4 x i32> %a)
  ret <4 x i32> %b
}
