; A narrow value made by truncation has rubbish above it, which no user may see.
@table = constant [4 x i32] [i32 10, i32 11, i32 12, i32 13]

declare i32 @input()
declare void @output(i32)

define i8 @use(i1 %flag, i8 %byte, i8 %two) noinline {
entry:
  %unsigned = zext i1 %flag to i32
  call void @output(i32 %unsigned)
  %signed = sext i1 %flag to i32
  call void @output(i32 %signed)
  %chosen = select i1 %flag, i32 5, i32 6
  call void @output(i32 %chosen)
  %address = getelementptr [4 x i32], ptr @table, i8 0, i8 %two
  %element = load i32, ptr %address
  call void @output(i32 %element)
  %real = uitofp i8 %byte to float
  %whole = fptosi float %real to i32
  call void @output(i32 %whole)
  %shifted = lshr i8 %byte, %two
  %divided = sdiv i8 %byte, %two
  %mixed = xor i8 %shifted, %divided
  br i1 %flag, label %wrong, label %choose
choose:
  switch i8 %two, label %wrong [ i8 0, label %wrong  i8 1, label %other  i8 2, label %right  i8 3, label %other  i8 4, label %right ]
right:
  ret i8 %mixed
other:
  ret i8 1
wrong:
  ret i8 0
}

define i32 @main() {
  %first = call i32 @input()
  %second = call i32 @input()
  %flag = trunc i32 %first to i1
  %byte = trunc i32 %first to i8
  %two = trunc i32 %second to i8
  %result = call i8 @use(i1 %flag, i8 %byte, i8 %two)
  %wide = zext i8 %result to i32
  call void @output(i32 %wide)
  ; The callee reads 32 bits of an argument that is marked as extended.
  call void @output(i8 signext %byte)
  call void @output(i8 zeroext %byte)
  call void @output(i1 zeroext %flag)
  ret i32 0
}
