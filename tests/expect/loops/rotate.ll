; RUN: --passes=normalize_loops,rotate_loops --verify --emit=ir

; CHECK-LABEL: @sum
; CHECK: icmp {{sgt i32 %n, 0|slt i32 0, %n}}
; CHECK: body:
; CHECK: %next = add i32
; CHECK: %more = icmp slt i32 %next, %n
; CHECK-NEXT: br i1 %more, label %body
define i32 @sum(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %test
done:
  ret i32 %i
}

; The outer header becomes the inner loop's guard, and must not be taken for an exit test.
; CHECK-LABEL: @header_is_preheader
define i32 @header_is_preheader(i32 %n, ptr %p) {
entry:
  br label %outer
outer:
  %start = phi i32 [ 0, %entry ], [ %again, %after ]
  br label %inner
inner:
  %i = phi i32 [ %start, %outer ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %check
body:
  %next = add i32 %i, 1
  br label %inner
check:
  %again = load volatile i32, ptr %p
  %stop = icmp eq i32 %again, %i
  br i1 %stop, label %done, label %after
after:
  br label %outer
done:
  ret i32 %i
}
