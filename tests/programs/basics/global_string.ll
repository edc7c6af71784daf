; puts and printf on global strings.
@greeting = private constant [14 x i8] c"Hello, world!\00"
@format = private constant [23 x i8] c"%s has %d bytes, %.2f\0A\00"

declare i32 @puts(i8*)
declare i32 @printf(i8*, ...)

define i32 @main() {
  %text = getelementptr [14 x i8], [14 x i8]* @greeting, i32 0, i32 0
  call i32 @puts(i8* %text)
  call i32 (i8*, ...) @printf(i8* getelementptr ([23 x i8], [23 x i8]* @format, i32 0, i32 0), i8* %text, i32 13, double 0.5)
  ret i32 0
}
