; int a = 10, i = 0; while (i < 10) { i = i + 1; a = a + i; } return a;
define i32 @main() {
  %a = alloca i32
  %i = alloca i32
  store i32 10, i32* %a
  store i32 0, i32* %i
  br label %test
test:
  %count = load i32, i32* %i
  %more = icmp slt i32 %count, 10
  br i1 %more, label %body, label %done
body:
  %next = add i32 %count, 1
  store i32 %next, i32* %i
  %old = load i32, i32* %a
  %sum = add i32 %old, %next
  store i32 %sum, i32* %a
  br label %test
done:
  %result = load i32, i32* %a
  ret i32 %result
}
