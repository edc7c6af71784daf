; The usual vector operations take the instructions made for them.
; RUN: -O0 -march=x86-64
; RUN(AVX): -O0 -march=x86-64-v3

; CHECK-LABEL: clamp:
; CHECK-NOT: pcmpgt
; CHECK: packssdw
; CHECK-NEXT: packuswb
define void @clamp(ptr %in, ptr %out) {
  %x = load <8 x i32>, ptr %in
  %low = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %x, <8 x i32> zeroinitializer)
  %both = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %low, <8 x i32> splat (i32 255))
  %bytes = trunc <8 x i32> %both to <8 x i8>
  store <8 x i8> %bytes, ptr %out
  ret void
}

; AVX-LABEL: widen:
; AVX: vpmovzxbd (%rdi), %ymm0
; AVX-NEXT: ret
define <8 x i32> @widen(ptr %in) {
  %bytes = load <8 x i8>, ptr %in, align 1
  %wide = zext <8 x i8> %bytes to <8 x i32>
  ret <8 x i32> %wide
}

; AVX-LABEL: broadcast:
; AVX: vpbroadcastd (%rdi), %ymm0
; AVX-NEXT: ret
define <8 x float> @broadcast(ptr %in) {
  %x = load float, ptr %in
  %first = insertelement <8 x float> poison, float %x, i32 0
  %all = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  ret <8 x float> %all
}

; The inverted comparison exchanges the arms of the blend.
; AVX-LABEL: choose:
; AVX: vpcmpeqd
; AVX-NEXT: vpblendvb
; AVX-NEXT: ret
define <8 x i32> @choose(<8 x i32> %a, <8 x i32> %b, <8 x i32> %c) {
  %differs = icmp ne <8 x i32> %a, %b
  %result = select <8 x i1> %differs, <8 x i32> %b, <8 x i32> %c
  ret <8 x i32> %result
}

declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare <8 x i32> @llvm.smin.v8i32(<8 x i32>, <8 x i32>)

; AVX-LABEL: broadcast_integer:
; AVX: vpbroadcastd (%rdi), %ymm0
; AVX-NEXT: ret
define <8 x i32> @broadcast_integer(ptr %in) {
  %x = load i32, ptr %in
  %first = insertelement <8 x i32> poison, i32 %x, i32 0
  %all = shufflevector <8 x i32> %first, <8 x i32> poison, <8 x i32> zeroinitializer
  ret <8 x i32> %all
}
