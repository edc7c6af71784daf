; RUN: --passes=unroll_constant_loops --verify --emit=ir
; RUN(WIDEN): --passes=reduce_strength --verify --emit=ir
; RUN(UNSWITCH): --passes=unswitch_loops --verify --emit=ir

; The counter steps over its bound, so only the other exit ends the loop.
; CHECK-LABEL: @misses_bound
; CHECK: br i1 %more, label %loop
define i32 @misses_bound(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %stop = load volatile i1, ptr %p
  br i1 %stop, label %done, label %latch
latch:
  %next = add nsw i32 %i, 2
  %more = icmp ne i32 %next, 7
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; WIDEN-LABEL: @two_edges
; WIDEN: %result = phi i32 [ [[CUT:%.*]], %loop ], [ [[CUT]], %loop ]
define i32 @two_edges(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i8, ptr %p, i32 %i
  %byte = load i8, ptr %place
  %next = add nsw i32 %i, 1
  switch i8 %byte, label %loop [ i8 0, label %done
                                 i8 10, label %done ]
done:
  %result = phi i32 [ %i, %loop ], [ %i, %loop ]
  ret i32 %result
}

; UNSWITCH-LABEL: @untested
; UNSWITCH: freeze i1 %flag
define void @untested(ptr %p, i1 %flag) {
entry:
  br label %loop
loop:
  %stop = load volatile i1, ptr %p
  br i1 %stop, label %done, label %test
test:
  br i1 %flag, label %arm, label %latch
arm:
  store i8 0, ptr %p
  br label %latch
latch:
  br label %loop
done:
  ret void
}
