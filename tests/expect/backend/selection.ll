; What the selector folds.
; RUN: -O1

; CHECK-LABEL: addressing:
; CHECK: movl 12(%rdi,%rsi,4), %eax
define i32 @addressing(ptr %p, i64 %i) {
  %element = getelementptr i32, ptr %p, i64 %i
  %later = getelementptr i32, ptr %element, i64 3
  %value = load i32, ptr %later
  ret i32 %value
}

; CHECK-LABEL: update_in_place:
; CHECK: addl $5, (%rdi)
; CHECK-NEXT: ret
define void @update_in_place(ptr %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 5
  store i32 %new, ptr %p
  ret void
}

; CHECK-LABEL: scaled_sum:
; CHECK: leaq (%rdi,%rsi,8), %rax
define i64 @scaled_sum(i64 %a, i64 %b) {
  %scaled = shl i64 %b, 3
  %sum = add i64 %a, %scaled
  ret i64 %sum
}

; CHECK-LABEL: compare_and_branch:
; CHECK: cmpl $7, (%rdi)
; CHECK-NEXT: j{{n?e}}
define void @compare_and_branch(ptr %p) {
  %value = load i32, ptr %p
  %equal = icmp eq i32 %value, 7
  br i1 %equal, label %yes, label %no
yes:
  store volatile i32 0, ptr %p
  ret void
no:
  ret void
}

; CHECK-LABEL: conditional_move:
; CHECK: cmpl
; CHECK: cmov
define i32 @conditional_move(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %a, %b
  %chosen = select i1 %less, i32 %c, i32 %a
  ret i32 %chosen
}

; CHECK-LABEL: one_division:
; CHECK: idivl
; CHECK-NOT: idivl
; CHECK: ret
define i32 @one_division(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %remainder = srem i32 %a, %b
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}

; CHECK-LABEL: float_minimum:
; CHECK: minsd %xmm1, %xmm0
define double @float_minimum(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %least = select i1 %less, double %a, double %b
  ret double %least
}
