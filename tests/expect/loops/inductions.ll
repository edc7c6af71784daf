; RUN: --passes=simplify_inductions --verify --emit=ir
; RUN(DELETE): --passes=delete_loops --verify --emit=ir
; RUN(WIDEN): --passes=simplify_inductions,reduce_strength,remove_dead_code --verify --emit=ir

; CHECK-LABEL: @below
; CHECK: br i1 true
; CHECK: %next = add nsw i32 %i, 1
; WIDEN-LABEL: @below
; WIDEN: [[I:%.*]] = phi i64
; WIDEN-NOT: sext
; WIDEN: getelementptr [4 x i8], ptr %p, i64 [[I]]
define void @below(ptr %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %before, label %done
before:
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %latch ]
  %fine = icmp sgt i32 %i, -1
  br i1 %fine, label %latch, label %done
latch:
  %wide = sext i32 %i to i64
  %place = getelementptr i32, ptr %p, i64 %wide
  store i32 %i, ptr %place
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; With the largest bound this counter wraps, and the loop never ends.
; CHECK-LABEL: @up_to
; CHECK: %next = add i32 %i, 1
; DELETE-LABEL: @up_to
; DELETE: br i1 %more
define void @up_to(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; DELETE-LABEL: @idle
; DELETE-NOT: phi
; DELETE: ret void
define void @idle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
