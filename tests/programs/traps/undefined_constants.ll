; Operations that would trap in the compiler if it folded them naively, or in the program if they were hoisted.
declare i32 @input()
declare void @output(i32)

define i32 @main() {
entry:
  %never = call i32 @input()
  %taken = icmp ne i32 %never, 0
  %unused = shl i32 1, 32
  %safe = select i1 %taken, i32 %unused, i32 7
  br i1 %taken, label %undefined, label %done
undefined:
  %a = sdiv i32 -2147483648, -1
  %b = srem i64 -9223372036854775808, -1
  %c = udiv i32 1, 0
  %d = ashr i64 %b, 200
  %e = trunc i64 %d to i32
  %f = fptosi double 1.0e300 to i32
  call void @output(i32 %a)
  call void @output(i32 %c)
  call void @output(i32 %e)
  call void @output(i32 %f)
  br label %done
done:
  ret i32 %safe
}
