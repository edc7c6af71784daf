; int callee(int a) { return 2 * a; }  int main() { return callee(110); }
define i32 @callee(i32 %a) {
  %doubled = mul i32 2, %a
  ret i32 %doubled
}

define i32 @main() {
  %result = call i32 @callee(i32 110)
  ret i32 %result
}
