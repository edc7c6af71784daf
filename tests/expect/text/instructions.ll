; RUN(EXACT): -O0 --emit=ir --strict
%big = type { i64, i64, i64 }
@labels = constant [2 x ptr] [ptr blockaddress(@jump, %second), ptr blockaddress(@jump, %1)]

declare signext i8 @narrow(i16 noundef zeroext, ptr byval(%big) align 16) #0
declare i32 @printf(ptr, ...)
declare void @llvm.assume(i1)
declare ptr @llvm.ptr.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
declare void @llvm.dbg.value(metadata, metadata, metadata)

define i32 @calls(ptr noalias readonly captures(none) %p, i1 %c) #1 {
  %noted = call ptr @llvm.ptr.annotation.p0.p0(ptr %p, ptr null, ptr null, i32 1, ptr null)
  %merged = call i8 @narrow(i16 1, ptr %noted)
  %implied = call i32 @printf(ptr %p, double 1.0)
  %undeclared = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %implied)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  call void @llvm.dbg.value(metadata i32 0, metadata !{}, metadata !DIExpression())
  call void asm sideeffect "incl $0", "=*m"(ptr elementtype(i32) %p) nounwind
  br i1 %c, label %cold, label %cold, !prof !0
cold:
  ret i32 %undeclared
}

define i32 @memory(i8* %bytes) {
entry:
  br label %first
second:
  %early = bitcast i8* %later to i32*
  %value = load atomic volatile i32, i32* %early syncscope("singlethread") acquire, align 4
  store i32 %value, i32* %early, !tbaa !1
  %old = atomicrmw volatile umax ptr %early, i32 1 monotonic
  %pair = cmpxchg weak ptr %early, i32 %old, i32 2 release acquire
  fence seq_cst
  %result = extractvalue { i32, i1 } %pair, 0, !note !{}
  ret i32 %result
first:
  %slots = alloca i16, i32 3, align 32
  %later = getelementptr inbounds nuw i8, i8* %bytes, i64 4
  br label %second
}

define <2 x float> @vectors(<4 x float> %v, i32 %n) {
  %sum = fadd nnan nsz <4 x float> %v, %v
  %all = fneg fast <4 x float> %sum
  %flags = or disjoint i32 %n, 1
  %same = icmp samesign ult i32 %flags, 4
  %half = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 3, i32 poison>
  ret <2 x float> %half
}

; A comment about blockaddress(@jump, %nowhere) takes no address.
define ptr @elsewhere() { ret ptr blockaddress(@jump, %third) }

define void @jump(ptr %target) {
  indirectbr ptr %target, [label %1, label %second, label %third]
1:
  ret void
second:
  ret void
third:
  unreachable
}

attributes #0 = { nounwind memory(argmem: read) }
attributes #1 = { memory(read, inaccessiblemem: write) "frame-pointer"="all" "target-features"="+sse4.1,-avx" }
!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
; EXACT:
; %big = type { i64, i64, i64 }
;
; @labels = constant [2 x ptr] [ptr blockaddress(@jump, %second), ptr blockaddress(@jump, %label1)]
; declare signext i8 @narrow(i16 zeroext, ptr byval(%big) align 16) readonly argmemonly nounwind
; declare i32 @printf(ptr, ...)
; declare ptr @llvm.ptr.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
;
; define i32 @calls(ptr noalias nocapture readonly %p, i1 %c) "frame-pointer"="all" "target-features"="+sse3,+ssse3,+sse4.1" {
; label0:
;   %merged = call signext i8 @narrow(i16 zeroext 1, ptr byval(%big) align 16 %p)
;   %implied = call i32 (ptr, ...) @printf(ptr %p, double 1.000000e+00)
;   %undeclared = tail call i32 @llvm.ctpop.i32(i32 %implied)
;   call void asm sideeffect "incl $0", "=*m"(ptr elementtype(i32) %p) nounwind
;   br i1 %c, label %cold, label %cold, !prof !0
; cold:                                           ; preds = %label0
;   ret i32 %undeclared
; }
;
; define i32 @memory(ptr %bytes) {
; entry:
;   br label %first
; second:                                         ; preds = %first
;   %value = load atomic volatile i32, ptr %later acquire, align 4
;   store i32 %value, ptr %later, align 4, !tbaa !3
;   %old = atomicrmw volatile umax ptr %later, i32 1 monotonic, align 4
;   %pair = cmpxchg ptr %later, i32 %old, i32 2 acq_rel acquire, align 4
;   fence seq_cst
;   %result = extractvalue { i32, i1 } %pair, 0
;   ret i32 %result
; first:                                          ; preds = %entry
;   %slots = alloca i16, i32 3, align 32
;   %later = getelementptr inbounds i8, ptr %bytes, i64 4
;   br label %second
; }
;
; define <2 x float> @vectors(<4 x float> %v, i32 %n) {
; label0:
;   %sum = fadd nnan nsz <4 x float> %v, %v
;   %all = fneg fast <4 x float> %sum
;   %flags = or disjoint i32 %n, 1
;   %same = icmp ult i32 %flags, 4
;   %half = shufflevector <4 x float> %all, <4 x float> undef, <2 x i32> <i32 3, i32 undef>
;   ret <2 x float> %half
; }
;
; define ptr @elsewhere() {
; label0:
;   ret ptr blockaddress(@jump, %third)
; }
;
; define void @jump(ptr %target) {
; label0:
;   indirectbr ptr %target, [label %label1, label %second, label %third]
; label1:                                         ; preds = %label0
;   ret void
; second:                                         ; preds = %label0
;   ret void
; third:                                          ; preds = %label0
;   unreachable
; }
;
; declare i32 @llvm.ctpop.i32(i32)
;
; !0 = !{!"branch_weights", i32 2000, i32 1}
; !1 = !{!"type 0"}
; !2 = !{!"type 1", !1, i64 0}
; !3 = !{!2, !2, i64 0}
