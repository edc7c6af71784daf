; float a = 5.555; if (a > 1) return 233; return 0;
define i32 @main() {
  %a = alloca float
  store float 0x40163851E0000000, float* %a
  %value = load float, float* %a
  %greater = fcmp ugt float %value, 1.0
  br i1 %greater, label %then, label %else
then:
  ret i32 233
else:
  ret i32 0
}
