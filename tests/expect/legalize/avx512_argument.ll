; With AVX-512 such a vector travels in a register that lightc does not have.
; RUN: -O0 -march=x86-64-v4
; STATUS: 1
; CHECK: error: passing a vector of more than 256 bits with AVX-512 is not supported
; RUN(SPLIT): -O0 -march=x86-64-v3
; SPLIT-COUNT-2: vpaddd {{.*}}%ymm

define <16 x i32> @twice(<16 x i32> %a) {
  %b = add <16 x i32> %a, %a
  ret <16 x i32> %b
}
