; RUN(EXACT): -O0
; STATUS: 1
%pair = type { i32, i32 }
declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @operations(float %f, i64 %wide, ptr %p, i32 %n, i1 %flag) {
  %a = add float %f, %f
  %b = fmul i32 %n, %n
  %c = zext i64 %wide to i32
  %d = bitcast i32 %n to ptr
  %e = getelementptr %pair, ptr %p, i32 0, i32 2
  %g = getelementptr %pair, ptr %p, i32 0, i32 %n
  %h = select i32 %n, i32 1, i32 2
  %i = load i32, i32 %n
  %j = call i32 (ptr, ...) @printf()
  %k = load atomic i32, ptr %p release, align 4
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 %flag)
  br i32 %n, label %end, label %end
end:
  ret i64 %wide
}
; EXACT:
; types.ll:8:3: error: add takes integers, not float
;     %a = add float %f, %f
;     ^~~~~~~~~~~~~~~~~~~~~
; help: write fadd
; types.ll:9:3: error: fmul takes floating-point numbers, not i32
;     %b = fmul i32 %n, %n
;     ^~~~~~~~~~~~~~~~~~~~
; help: write mul
; types.ll:10:3: error: zext cannot turn i64 into i32
;     %c = zext i64 %wide to i32
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~
; help: trunc does that
; types.ll:11:3: error: bitcast cannot turn i32 into ptr
;     %d = bitcast i32 %n to ptr
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~
; help: inttoptr does that
; types.ll:12:3: error: %pair has no member 2
;     %e = getelementptr %pair, ptr %p, i32 0, i32 2
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; help: it has 2, which count from 0
; types.ll:13:3: error: the index of a member of %pair must be a constant
;     %g = getelementptr %pair, ptr %p, i32 0, i32 %n
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; types.ll:14:3: error: the condition of select is i32, but must be i1
;     %h = select i32 %n, i32 1, i32 2
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; types.ll:15:3: error: '%n' is i32, but load expects a pointer
;     %i = load i32, i32 %n
;     ^~~~~~~~~~~~~~~~~~~~~
; types.ll:16:3: error: '@printf' takes at least 1 argument, but this call gives 0
;     %j = call i32 (ptr, ...) @printf()
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; types.ll:17:3: error: a load cannot have this ordering
;     %k = load atomic i32, ptr %p release, align 4
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; types.ll:18:3: error: argument 4 of '@llvm.memset.p0.i64' must be a constant
;     call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 %flag)
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; types.ll:19:3: error: '%n' is i32, but br expects i1
;     br i32 %n, label %end, label %end
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; help: compare it first: %n.true = icmp ne i32 %n, 0
; types.ll:21:3: error: '@operations' returns i32, but this ret gives i64
;     ret i64 %wide
;     ^~~~~~~~~~~~~
; help: narrow it first: %wide.narrow = trunc i64 %wide to i32
