; RUN: -O2 --emit=ir
declare void @use(i32)

; CHECK-LABEL: @counter_is_not_negative(
; CHECK-NOT: @use(i32 -1)
; CHECK-NOT: srem
; CHECK: urem i32
; CHECK-NOT: @use(i32 -1)
; CHECK: }
define void @counter_is_not_negative(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %check, label %done
check:
  %negative = icmp slt i32 %i, 0
  br i1 %negative, label %fail, label %body
fail:
  call void @use(i32 -1)
  br label %body
body:
  %rest = srem i32 %i, 7
  call void @use(i32 %rest)
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

; CHECK-LABEL: @threaded(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: }
define void @threaded(i1 %c) {
entry:
  br i1 %c, label %first, label %join
first:
  call void @use(i32 1)
  br label %join
join:
  %flag = phi i32 [1, %first], [0, %entry]
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %second, label %done
second:
  call void @use(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @stores_merge(
; CHECK-NOT: br
; CHECK: select i1 %c
; CHECK-NEXT: store
; CHECK-NEXT: ret
define void @stores_merge(i1 %c, ptr %p, i32 %x, i32 %y) {
  br i1 %c, label %left, label %right
left:
  store i32 %x, ptr %p
  br label %join
right:
  store i32 %y, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @table(
; CHECK-NOT: switch
; CHECK: load i8
define i32 @table(i32 %x) {
entry:
  %is3 = icmp eq i32 %x, 3
  br i1 %is3, label %join, label %not3
not3:
  %is4 = icmp eq i32 %x, 4
  br i1 %is4, label %join, label %not4
not4:
  %is6 = icmp eq i32 %x, 6
  br i1 %is6, label %join, label %not6
not6:
  %is7 = icmp eq i32 %x, 7
  br i1 %is7, label %join, label %other
other:
  br label %join
join:
  %r = phi i32 [11, %entry], [5, %not3], [90, %not4], [2, %not6], [0, %other]
  ret i32 %r
}

; CHECK-LABEL: @constant_through_loop(
; CHECK: ret i32 1
define i32 @constant_through_loop(ptr %flag) {
entry:
  br label %loop
loop:
  %x = phi i32 [1, %entry], [%next, %loop]
  %next = sub i32 2, %x
  %more = load volatile i1, ptr %flag
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: @sunk(
; CHECK: br i1 %c
; CHECK: mul i32
define void @sunk(i1 %c, i32 %x) {
  %square = mul i32 %x, %x
  br i1 %c, label %needed, label %done
needed:
  call void @use(i32 %square)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @accumulated(
; CHECK-NOT: call i32 @accumulated
; CHECK: }
define i32 @accumulated(i32 %n) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %base, label %step
base:
  ret i32 1
step:
  %less = sub i32 %n, 1
  %rest = call i32 @accumulated(i32 %less)
  %r = mul nsw i32 %rest, %n
  ret i32 %r
}

; CHECK-LABEL: @invariant_terms(
; CHECK: xor i32 %a, %b
; CHECK: phi i32
declare i32 @next(i32)
define void @invariant_terms(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %x = phi i32 [0, %entry], [%y, %loop]
  %first = xor i32 %x, %a
  %second = xor i32 %first, %b
  %y = call i32 @next(i32 %second)
  %more = icmp ne i32 %y, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
