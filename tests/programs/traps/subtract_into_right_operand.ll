; The result of each operation takes the place of its right operand, which x86's two-address form cannot write.
declare i32 @input()
declare void @output(i32)
declare void @outputFloat(float)

define i32 @main() {
entry:
  %n = call i32 @input()
  %real = sitofp i32 %n to float
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %difference, %loop ]
  %y = phi i32 [ 1, %entry ], [ %count, %loop ]
  %z = phi float [ 3.0, %entry ], [ %quotient, %loop ]
  %difference = sub i32 %i, %x
  %shifted = lshr i32 %n, %y
  %count = and i32 %shifted, 3
  %less = fsub float %real, %z
  %quotient = fdiv float %real, %less
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  call void @output(i32 %difference)
  call void @output(i32 %count)
  call void @outputFloat(float %quotient)
  ret i32 0
}
