; RUN: -O2 --emit=ir
; CHECK-NOT: @never_written
; CHECK-NOT: @never_read
@never_written = internal global i32 7
@never_read = internal global i32 0
@left = internal global [4 x i32] zeroinitializer
@right = internal global [4 x i32] zeroinitializer
declare void @use(i32)

; CHECK-NOT: @small
define internal i32 @small(i32 %x) {
  store i32 %x, ptr @never_read
  %seven = load i32, ptr @never_written
  %r = add i32 %x, %seven
  ret i32 %r
}

; CHECK-LABEL: define internal void @trimmed(i32 %x)
; CHECK: add i32 %x, 5
define internal i32 @trimmed(i32 %unused, i32 %x, i32 %five) noinline {
  %sum = add i32 %x, %five
  call void @use(i32 %sum)
  ret i32 %sum
}

; CHECK-LABEL: @distinct(ptr noalias
; CHECK: add i32 %x, 1
define internal i32 @distinct(ptr %p, ptr %q, i32 %x) noinline {
  store i32 %x, ptr %p
  %old = load i32, ptr %q
  store i32 2, ptr %q
  %again = load i32, ptr %p
  %next = add i32 %again, 1
  %r = xor i32 %next, %old
  ret i32 %r
}

; Another module may replace it.
define weak i32 @replaceable() {
  ret i32 1
}

; CHECK-LABEL: @kept_as_written(
; CHECK: alloca
define i32 @kept_as_written() noinline optnone {
  %slot = alloca i32
  store i32 1, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: @caller(
; CHECK: call void @use(i32 8)
; CHECK: call i32 @replaceable()
define i32 @caller(i32 %x, i32 %y) {
  %a = call i32 @small(i32 1)
  call void @use(i32 %a)
  call i32 @trimmed(i32 %x, i32 %x, i32 5)
  call i32 @trimmed(i32 %y, i32 %y, i32 5)
  %b = call i32 @distinct(ptr @left, ptr @right, i32 %x)
  %c = call i32 @distinct(ptr @right, ptr @left, i32 %b)
  %d = call i32 @replaceable()
  %r = add i32 %c, %d
  ret i32 %r
}
