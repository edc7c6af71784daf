; RUN: --passes=join_stores,remove_dead_code --verify --emit=ir

; CHECK-NOT: store
; CHECK: latch:
; CHECK-NEXT: [[VALUE:%.*]] = phi i32
; CHECK-NEXT: [[PLACE:%.*]] = getelementptr i32, ptr %p, i64 %i
; CHECK-NEXT: store i32 [[VALUE]], ptr [[PLACE]]
define void @classify(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_low = icmp slt i64 %i, 10
  br i1 %is_low, label %low, label %test
test:
  %is_high = icmp sgt i64 %i, 90
  br i1 %is_high, label %high, label %middle
low:
  %first = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %first
  br label %latch
middle:
  %second = getelementptr i32, ptr %p, i64 %i
  store i32 2, ptr %second
  br label %latch
high:
  %third = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 3, ptr %third
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
