; The index of a character in a string, or -1.
@text = constant [12 x i8] c"linear scan\00"

declare void @output(i32)

define i32 @find(i8* %text, i8 %wanted) {
entry:
  br label %look
look:
  %index = phi i32 [ 0, %entry ], [ %next, %advance ]
  %address = getelementptr i8, i8* %text, i32 %index
  %character = load i8, i8* %address
  %matches = icmp eq i8 %character, %wanted
  br i1 %matches, label %found, label %advance
advance:
  %next = add i32 %index, 1
  %ended = icmp eq i8 %character, 0
  br i1 %ended, label %missing, label %look
found:
  ret i32 %index
missing:
  ret i32 -1
}

define i32 @main() {
  %text = getelementptr [12 x i8], [12 x i8]* @text, i32 0, i32 0
  %s = call i32 @find(i8* %text, i8 115)
  %z = call i32 @find(i8* %text, i8 122)
  call void @output(i32 %s)
  call void @output(i32 %z)
  ret i32 0
}
