; Arithmetic, a call and the zeroing of a register all stand between a compare and its uses.
declare i32 @input()
declare void @output(i32)

define i32 @choose(i32 %a, i32 %b) noinline {
entry:
  %less = icmp slt i32 %a, %b
  %sum = add i32 %a, %b
  %first = select i1 %less, i32 0, i32 %sum
  %product = mul i32 %first, %b
  %second = select i1 %less, i32 %sum, i32 0
  call void @output(i32 %product)
  call void @output(i32 %second)
  br i1 %less, label %done, label %other
other:
  %equal = icmp eq i32 %a, %b
  %shifted = shl i32 %a, 3
  br i1 %equal, label %done, label %last
last:
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ 0, %other ], [ %shifted, %last ]
  ret i32 %result
}

define i32 @main() {
  %a = call i32 @input()
  %b = call i32 @input()
  %x = call i32 @choose(i32 %a, i32 %b)
  %y = call i32 @choose(i32 %b, i32 %a)
  %z = call i32 @choose(i32 %a, i32 %a)
  %xy = add i32 %x, %y
  %result = add i32 %xy, %z
  ret i32 %result
}
