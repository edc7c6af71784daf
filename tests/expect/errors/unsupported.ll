; Valid IR that lightc does not take is refused by name and place.
; RUN: -O0
; STATUS: 1
; CHECK: :[[@LINE+1]]:17: error: the type bfloat is not supported
@brain = global bfloat 0xR0000
; CHECK: :[[@LINE+1]]:8: error: address space 3 is not supported
@far = addrspace(3) global i32 0
; CHECK: :[[@LINE+1]]:9: error: the calling convention win64cc is not supported
declare win64cc void @windows()
; CHECK: :[[@LINE+1]]:27: error: the attribute nest is not supported
declare void @closure(ptr nest)
declare void @thrower()

define void @instructions(ptr %p) personality ptr @thrower {
; CHECK: :[[@LINE+1]]:3: error: the instruction invoke is not supported
  invoke void @thrower() to label %next unwind label %pad
pad:
; CHECK: :[[@LINE+1]]:13: error: the instruction landingpad is not supported
  %caught = landingpad { ptr, i32 }
            cleanup
  unreachable
next:
; CHECK: :[[@LINE+1]]:14: error: a scalable vector is not supported
  %v = load <vscale x 4 x i32>, ptr %p
; CHECK: :[[@LINE+1]]:24: error: an operand bundle is not supported
  call void @thrower() [ "deopt"() ]
; CHECK: :[[@LINE+1]]:20: error: the atomic operation 'uinc_wrap' is not supported
  %old = atomicrmw uinc_wrap ptr %p, i32 1 seq_cst
; CHECK: :[[@LINE+1]]:3: error: the instruction callbr is not supported
  callbr void asm "", ""() to label %next []
; CHECK-NOT: error:
}
