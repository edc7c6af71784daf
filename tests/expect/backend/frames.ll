; RUN: -O2
declare i32 @slow(i32)
declare void @use(ptr)
declare void @report() cold

; The quick path builds no frame.
; CHECK-LABEL: shrink_wrapped:
; CHECK-NOT: push
; CHECK: j{{n?e}}
; CHECK: pushq %rbx
define i32 @shrink_wrapped(i32 %x) {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %quick, label %long
quick:
  ret i32 1
long:
  %y = call i32 @slow(i32 %x)
  %z = mul i32 %x, %y
  ret i32 %z
}

; CHECK-LABEL: sibling_call:
; CHECK-NOT: call
; CHECK: jmp slow@PLT
define i32 @sibling_call(i32 %x) {
  %next = add i32 %x, 1
  %result = call i32 @slow(i32 %next)
  ret i32 %result
}

; Two arrays of 1000 bytes that are never alive together.
; CHECK-LABEL: shared_slot:
; CHECK: subq $1000, %rsp
define void @shared_slot() {
  %a = alloca [1000 x i8]
  %b = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

; CHECK-LABEL: overlapping_lifetimes:
; CHECK: subq $2008, %rsp
define void @overlapping_lifetimes() {
  %a = alloca [1000 x i8]
  %b = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define internal i32 @leaf(i32 %x) noinline {
  %square = mul i32 %x, %x
  ret i32 %square
}

; %y stays in a caller-saved register that the callee is known to leave alone.
; CHECK-LABEL: known_clobbers:
; CHECK-NOT: %{{[re]}}bx
; CHECK: call leaf
; CHECK-NEXT: addl %esi, %eax
define i32 @known_clobbers(i32 %x, i32 %y) {
  %square = call i32 @leaf(i32 %x)
  %sum = add i32 %square, %y
  ret i32 %sum
}

; A call in a cold block leaves the loop's own path without spills.
; CHECK-LABEL: cold_call:
; CHECK: .p2align
; CHECK-NOT: (%rsp)
; CHECK: addsd
; CHECK-NOT: (%rsp)
; CHECK: ret
; CHECK: (%rsp)
; CHECK: call report
define double @cold_call(ptr %p, double %factor) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %p, %entry ], [ %next, %onward ]
  %sum = phi double [ 1.0, %entry ], [ %more, %onward ]
  %next = load ptr, ptr %node
  %odd = icmp eq ptr %next, %p
  br i1 %odd, label %rare, label %onward
rare:
  call void @report()
  br label %onward
onward:
  %more = fadd double %sum, %factor
  %done = icmp eq ptr %next, null
  br i1 %done, label %exit, label %loop
exit:
  ret double %more
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
