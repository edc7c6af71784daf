; The constant leaves only the way into the cycle that comes later in reverse postorder.
; RUN: -O2 --verify --run
; STATUS: 11
; CHECK-NOT: error
define i32 @cycle(i1 %from_first) {
entry:
  br i1 %from_first, label %first, label %second
first:
  %a = phi i32 [0, %entry], [%b.next, %second]
  %a.next = add i32 %a, 1
  %more = icmp slt i32 %a.next, 10
  br i1 %more, label %second, label %done
second:
  %b = phi i32 [0, %entry], [%a.next, %first]
  %b.next = add i32 %b, 2
  br label %first
done:
  ret i32 %a
}

define i32 @main() {
  %r = call i32 @cycle(i1 false)
  ret i32 %r
}
