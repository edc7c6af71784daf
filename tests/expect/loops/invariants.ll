; RUN: --passes=normalize_loops,hoist_invariants --verify --emit=ir
@total = global i32 0

; CHECK-LABEL: @promoted
; CHECK: sdiv i32 %a, %b
; CHECK: load i32, ptr @total
; CHECK: loop:
; CHECK-NOT: store
; CHECK: done:
; CHECK-NEXT: store i32 %new, ptr @total
define void @promoted(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %quotient = sdiv i32 %a, %b
  %old = load i32, ptr @total
  %new = add i32 %old, %quotient
  store i32 %new, ptr @total
  %more = icmp slt i32 %new, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The division might trap, and another thread might see a store that the program never makes.
; CHECK-LABEL: @conditional
; CHECK: arm:
; CHECK-NEXT: sdiv
; CHECK-NEXT: store i32 %quotient, ptr @total
define void @conditional(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %wanted = icmp slt i32 %i, %b
  br i1 %wanted, label %arm, label %latch
arm:
  %quotient = sdiv i32 %a, %b
  store i32 %quotient, ptr @total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
