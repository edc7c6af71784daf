; Intrinsics that the code generator knows by name.
@format = private constant [6 x i8] c"%llx\0A\00"
@input = global <8 x i8> <i8 0, i8 0, i8 3, i8 4, i8 0, i8 6, i8 7, i8 8>
declare i32 @printf(ptr, ...)
declare i32 @fesetround(i32)
declare <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8>, i64)
declare <8 x i8> @llvm.vector.insert.v8i8.v2i8(<8 x i8>, <2 x i8>, i64)
declare <8 x i8> @llvm.vector.reverse.v8i8(<8 x i8>)
declare <8 x i8> @llvm.vector.interleave2.v8i8(<4 x i8>, <4 x i8>)
declare { <4 x i8>, <4 x i8> } @llvm.vector.deinterleave2.v8i8(<8 x i8>)
declare <8 x i8> @llvm.stepvector.v8i8()
declare <8 x i1> @llvm.get.active.lane.mask.v8i1.i32(i32, i32)
declare i64 @llvm.experimental.cttz.elts.i64.v8i1(<8 x i1>, i1)
declare i32 @llvm.get.rounding()
declare { i8, i64 } @llvm.x86.addcarry.64(i8, i64, i64)
declare { i8, i64 } @llvm.x86.subborrow.64(i8, i64, i64)

define void @show(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define void @show_lanes(<8 x i8> %lanes) noinline {
  %value = bitcast <8 x i8> %lanes to i64
  call void @show(i64 %value)
  ret void
}

define void @show_carry({ i8, i64 } %pair) noinline {
  %carry = extractvalue { i8, i64 } %pair, 0
  %carry.wide = zext i8 %carry to i64
  %result = extractvalue { i8, i64 } %pair, 1
  call void @show(i64 %carry.wide)
  call void @show(i64 %result)
  ret void
}

define void @show_rounding(i32 %control) noinline {
  call i32 @fesetround(i32 %control)
  %mode = call i32 @llvm.get.rounding()
  %mode.wide = zext i32 %mode to i64
  call void @show(i64 %mode.wide)
  ret void
}

define i32 @main() {
  %input = load volatile <8 x i8>, ptr @input
  %part = call <2 x i8> @llvm.vector.extract.v2i8.v8i8(<8 x i8> %input, i64 2)
  %inserted = call <8 x i8> @llvm.vector.insert.v8i8.v2i8(<8 x i8> %input, <2 x i8> %part, i64 4)
  %reversed = call <8 x i8> @llvm.vector.reverse.v8i8(<8 x i8> %inserted)
  call void @show_lanes(<8 x i8> %reversed)
  %halves = call { <4 x i8>, <4 x i8> } @llvm.vector.deinterleave2.v8i8(<8 x i8> %input)
  %even = extractvalue { <4 x i8>, <4 x i8> } %halves, 0
  %odd = extractvalue { <4 x i8>, <4 x i8> } %halves, 1
  %exchanged = call <8 x i8> @llvm.vector.interleave2.v8i8(<4 x i8> %odd, <4 x i8> %even)
  call void @show_lanes(<8 x i8> %exchanged)
  %steps = call <8 x i8> @llvm.stepvector.v8i8()
  %active = call <8 x i1> @llvm.get.active.lane.mask.v8i1.i32(i32 -6, i32 -1)
  %chosen = select <8 x i1> %active, <8 x i8> %steps, <8 x i8> %input
  call void @show_lanes(<8 x i8> %chosen)
  %set = icmp ne <8 x i8> %input, zeroinitializer
  %first = call i64 @llvm.experimental.cttz.elts.i64.v8i1(<8 x i1> %set, i1 false)
  call void @show(i64 %first)

  %sum = call { i8, i64 } @llvm.x86.addcarry.64(i8 4, i64 -3, i64 %first)
  call void @show_carry({ i8, i64 } %sum)
  %difference = call { i8, i64 } @llvm.x86.subborrow.64(i8 1, i64 2, i64 %first)
  call void @show_carry({ i8, i64 } %difference)
  call void @show_rounding(i32 u0x400)
  call void @show_rounding(i32 u0x800)
  call void @show_rounding(i32 u0xc00)
  call void @show_rounding(i32 0)
  ret i32 0
}
