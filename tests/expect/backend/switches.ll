; RUN: -O0
declare void @visit(i32)

; CHECK-LABEL: dense:
; CHECK: jmp *(
; CHECK: _table0:
; CHECK-COUNT-4: .quad
define void @dense(i32 %x) {
  switch i32 %x, label %end [ i32 10, label %a  i32 11, label %b  i32 12, label %c  i32 13, label %d ]
a:
  call void @visit(i32 1)
  br label %b
b:
  call void @visit(i32 2)
  br label %c
c:
  call void @visit(i32 3)
  br label %d
d:
  call void @visit(i32 4)
  br label %end
end:
  ret void
}

; CHECK-LABEL: few_targets:
; CHECK: btq
; CHECK-NOT: jmp *
define i32 @few_targets(i8 %x) {
  switch i8 %x, label %no [ i8 9, label %yes  i8 13, label %yes  i8 32, label %yes  i8 44, label %yes ]
yes:
  ret i32 1
no:
  ret i32 0
}
