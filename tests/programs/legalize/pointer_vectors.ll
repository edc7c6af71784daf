; Vectors of pointers, constant expressions in every place, and masks that cross blocks.
%record = type { i32, [3 x i16] }
@records = global [8 x %record] zeroinitializer
@other = global i64 0
@selector = global i32 2
@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define void @show_offsets(<3 x ptr> %addresses) noinline {
entry:
  %words = ptrtoint <3 x ptr> %addresses to <3 x i64>
  %offsets = sub <3 x i64> %words, <i64 ptrtoint (ptr @records to i64), i64 ptrtoint (ptr @records to i64), i64 ptrtoint (ptr @records to i64)>
  br label %loop
loop:
  %i = phi i7 [ 0, %entry ], [ %next, %loop ]
  %offset = extractelement <3 x i64> %offsets, i7 %i
  call void @show(i64 %offset)
  %next = add i7 %i, 1
  switch i7 %next, label %loop [ i7 3, label %exit
                                 i7 -5, label %exit ]
exit:
  ret void
}

define i32 @main() {
entry:
  %selector = load volatile i32, ptr @selector
  %indices = insertelement <3 x i32> <i32 1, i32 0, i32 7>, i32 %selector, i32 1
  %members = getelementptr %record, ptr @records, <3 x i32> %indices, i32 1, <3 x i8> <i8 2, i8 -1, i8 0>
  call void @show_offsets(<3 x ptr> %members)
  %moved = getelementptr i16, <3 x ptr> <ptr @records, ptr getelementptr (i8, ptr @records, i64 12), ptr @records>, i32 %selector
  %below = icmp ult <3 x ptr> %moved, %members
  %narrow = trunc i32 %selector to i5
  %odd = getelementptr %record, ptr @records, i5 %narrow
  switch i32 %selector, label %again [ i32 1, label %join
                                       i32 2, label %join ]
again:
  br label %join
join:
  %distance = phi i128 [ ptrtoint (ptr getelementptr (i8, ptr @other, i64 9) to i128), %entry ], [ ptrtoint (ptr getelementptr (i8, ptr @other, i64 9) to i128), %entry ], [ 0, %again ]
  %word = phi i64 [ add (i64 ptrtoint (ptr @other to i64), i64 4), %entry ], [ add (i64 ptrtoint (ptr @other to i64), i64 4), %entry ], [ 1, %again ]
  %mask = phi <3 x i1> [ %below, %entry ], [ %below, %entry ], [ <i1 true, i1 false, i1 true>, %again ]
  %low = trunc i128 %distance to i64
  %five = sub i64 %low, %word
  call void @show(i64 %five)
  %replaced = insertelement <3 x ptr> %moved, ptr %odd, i32 %selector
  %chosen = select <3 x i1> %mask, <3 x ptr> %replaced, <3 x ptr> %members
  call void @show_offsets(<3 x ptr> %chosen)
  ret i32 0
}
