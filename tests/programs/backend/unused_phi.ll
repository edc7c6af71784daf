; %unused shares a variable with %next, but its register must not outlive the top of the loop.
; %same feeds itself, which keeps it alive to the end of the loop.
declare void @output(i32)

define i32 @main(i32 %count) {
entry:
  br label %loop
loop:
  %unused = phi i32 [ 0, %entry ], [ %next, %loop ]
  %same = phi i32 [ %count, %entry ], [ %same, %loop ]
  %i = phi i32 [ 0, %entry ], [ %step, %loop ]
  %positive = icmp sgt i32 %same, 0
  %bit = zext i1 %positive to i32
  %step = add i32 %i, %bit
  %next = mul i32 %step, 7
  %more = icmp slt i32 %step, 5
  br i1 %more, label %loop, label %done
done:
  call void @output(i32 %next)
  ret i32 %next
}
