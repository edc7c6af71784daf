; The greatest common divisor of two numbers that are passed in arrays.
@x = global [1 x i32] zeroinitializer
@y = global [1 x i32] zeroinitializer

declare i32 @input()

define i32 @gcd(i32 %u, i32 %v) {
  %finished = icmp eq i32 %v, 0
  br i1 %finished, label %done, label %recurse
done:
  ret i32 %u
recurse:
  %quotient = sdiv i32 %u, %v
  %multiple = mul i32 %quotient, %v
  %remainder = sub i32 %u, %multiple
  %result = call i32 @gcd(i32 %v, i32 %remainder)
  ret i32 %result
}

define i32 @gcd_of_first(i32* %u, i32* %v) {
  %a = load i32, i32* %u
  %b = load i32, i32* %v
  %result = call i32 @gcd(i32 %a, i32 %b)
  ret i32 %result
}

define i32 @main() {
  %x0 = getelementptr [1 x i32], [1 x i32]* @x, i32 0, i32 0
  %y0 = getelementptr [1 x i32], [1 x i32]* @y, i32 0, i32 0
  %a = call i32 @input()
  %b = call i32 @input()
  store i32 %a, i32* %x0
  store i32 %b, i32* %y0
  %result = call i32 @gcd_of_first(i32* %x0, i32* %y0)
  ret i32 %result
}
