; Constant offsets that do not fit in a 32-bit displacement, alone or once added together.
@cell = global i32 77
@base = global ptr null

define i32 @main() {
  store volatile ptr getelementptr (i8, ptr @cell, i64 -4294967296), ptr @base
  %far = load volatile ptr, ptr @base
  %whole = getelementptr i8, ptr %far, i64 4294967296
  %first = load i32, ptr %whole
  %half = getelementptr i8, ptr %far, i32 2147483647
  %most = getelementptr i8, ptr %half, i32 2147483647
  %rest = getelementptr i8, ptr %most, i32 2
  store i32 5, ptr %rest
  %scaled = getelementptr i64, ptr %far, i32 536870912
  %second = load i32, ptr %scaled
  %sum = add i32 %first, %second
  ret i32 %sum
}
