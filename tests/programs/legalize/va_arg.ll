; The `va_arg` instruction, past the last register of each kind, and on a copy of the list.
@format = private constant [9 x i8] c"%lld %g\0A\00"
declare i32 @printf(ptr, ...)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)

define void @walk(ptr %list, i32 %count) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %small = va_arg ptr %list, i32
  %real = va_arg ptr %list, double
  %wide = sext i32 %small to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %wide, double %real)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @twice(i32 %count, ...) noinline {
  %list = alloca [24 x i8], align 8
  %copy = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  call void @walk(ptr %list, i32 1)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call void @walk(ptr %list, i32 %count)
  call void @walk(ptr %copy, i32 %count)
  ret void
}

define i32 @main() {
  call void (i32, ...) @twice(i32 9, i32 -1, double 1.5, i32 2, double 2.5, i32 3, double 3.5, i32 4, double 4.5, i32 5, double 5.5, i32 6, double 6.5, i32 7, double 7.5, i32 8, double 8.5, i32 9, double 9.5, i32 10, double 10.5)
  ret i32 0
}
