; Every kind of symbol and relocation that the object writer makes.
; REFERENCE: clang
$shared = comdat any
@format = private unnamed_addr constant [4 x i8] c"%d\0A\00"
@first = private unnamed_addr constant [6 x i8] c"first\00"
@second = private unnamed_addr constant [7 x i8] c"second\00"
@into_string = global ptr getelementptr (i8, ptr @second, i64 3)
@relative = internal constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @relative to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@distances = internal constant [1 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@jump, %far) to i64), i64 ptrtoint (ptr blockaddress(@jump, %near) to i64)) to i32)]
@tentative = common global i32 0, align 4
@pair = dso_local global [2 x i32] [i32 5, i32 6]
@later = alias i32, getelementptr (i8, ptr @pair, i64 4)
@hidden = hidden global i32 7
@placed = global i32 8, section "mine"
@in_group = linkonce_odr global i32 9, comdat($shared)
@own = thread_local global i32 10
@quick = internal thread_local(initialexec) global i32 0
@chosen = ifunc i32 (), ptr @choose
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @start, ptr null }]

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare extern_weak void @absent()
declare ptr @llvm.load.relative.i32(ptr, i32)

define internal void @start() {
  store i32 4, ptr @tentative
  ret void
}

define linkonce_odr i32 @shared(i32 %n) noinline comdat {
  switch i32 %n, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %a ]
a:
  %x = load i32, ptr @in_group
  ret i32 %x
b:
  %y = load i32, ptr @placed
  ret i32 %y
c:
  %z = load i32, ptr @hidden
  ret i32 %z
d:
  %w = load i32, ptr @later
  ret i32 %w
other:
  ret i32 -1
}

define private i32 @eleven() {
  ret i32 11
}

define internal ptr @choose() {
  ret ptr @eleven
}

define internal i32 @jump() noinline {
  %distance = load volatile i32, ptr @distances
  %target = getelementptr i8, ptr blockaddress(@jump, %near), i32 %distance
  indirectbr ptr %target, [label %near, label %far]
near:
  ret i32 1
far:
  ret i32 2
}

define internal void @show(i32 %n) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %n)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %case = call i32 @shared(i32 %i)
  call void @show(i32 %case)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 6
  br i1 %more, label %loop, label %rest
rest:
  %tail = load volatile ptr, ptr @into_string
  call i32 @puts(ptr %tail)
  %word = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  call i32 @puts(ptr %word)
  %started = load i32, ptr @tentative
  call void @show(i32 %started)
  %ten = load volatile i32, ptr @own
  store volatile i32 %ten, ptr @quick
  %copy = load volatile i32, ptr @quick
  call void @show(i32 %copy)
  %indirect = call i32 @chosen()
  call void @show(i32 %indirect)
  %jumped = call i32 @jump()
  call void @show(i32 %jumped)
  %is_there = icmp ne ptr @absent, null
  %status = zext i1 %is_there to i32
  ret i32 %status
}
