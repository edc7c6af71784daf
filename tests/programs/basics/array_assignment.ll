; int a[10]; a[0] = 10; a[1] = a[0] * 2; return a[1];
define i32 @main() {
  %a = alloca [10 x i32]
  %first = getelementptr [10 x i32], [10 x i32]* %a, i32 0, i32 0
  %second = getelementptr [10 x i32], [10 x i32]* %a, i32 0, i32 1
  store i32 10, i32* %first
  %value = load i32, i32* %first
  %doubled = mul i32 %value, 2
  store i32 %doubled, i32* %second
  %result = load i32, i32* %second
  ret i32 %result
}
