; Aggregates as values: small ones in registers, large ones through memory, and results that do not fit registers.
%pair = type { i32, double }
%mixed = type <{ i8, [3 x i16], %pair, {}, i128, <3 x float> }>
%large = type [100 x i64]
%many = type { i64, i64, i64, i64, double, double, double }

@format = private constant [6 x i8] c"%lld\0A\00"
@anchor = global i32 7
declare i32 @printf(ptr, ...)

define void @show(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define %mixed @bump(%mixed %in, i1 %really) noinline {
  %old = extractvalue %mixed %in, 2, 0
  %new = add i32 %old, 1
  %changed = insertvalue %mixed %in, i32 %new, 2, 0
  %out = select i1 %really, %mixed %changed, %mixed %in
  ret %mixed %out
}

define %many @spread(i64 %value) noinline {
  %a = insertvalue %many { i64 1, i64 2, i64 3, i64 4, double 5.0, double 6.0, double 7.0 }, i64 %value, 3
  ret %many %a
}

define %many @forward(i64 %value) noinline {
  %result = tail call %many @spread(i64 %value)
  ret %many %result
}

define { i64, ptr, i8, float, double } @in_registers(i64 %value) noinline {
  %a = insertvalue { i64, ptr, i8, float, double } { i64 0, ptr @anchor, i8 -3, float 1.5, double 2.5 }, i64 %value, 0
  ret { i64, ptr, i8, float, double } %a
}

define %large @set_last(%large %in, i64 %value) noinline {
  %out = insertvalue %large %in, i64 %value, 99
  ret %large %out
}

; The two phis exchange their values, and the old value of each is still read after an insertion.
define void @exchange(i32 %rounds) noinline {
entry:
  %start = insertvalue %large zeroinitializer, i64 5, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi %large [ %start, %entry ], [ %b, %loop ]
  %b = phi %large [ zeroinitializer, %entry ], [ %grown, %loop ]
  %element = extractvalue %large %a, 1
  %sum = add i64 %element, 10
  %grown = insertvalue %large %a, i64 %sum, 1
  %still = extractvalue %large %a, 1
  call void @show(i64 %still)
  %fresh = insertvalue %large %start, i64 %sum, 2
  %unchanged = extractvalue %large %fresh, 1
  call void @show(i64 %unchanged)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %rounds
  br i1 %more, label %loop, label %exit
exit:
  %chosen = select i1 %more, %large %a, %large %b
  %passed = call %large @set_last(%large %chosen, i64 77)
  %first = extractvalue %large %passed, 1
  %last = extractvalue %large %passed, 99
  call void @show(i64 %first)
  call void @show(i64 %last)
  ret void
}

define i32 @main() {
  %slot = alloca %mixed
  store %mixed <{ i8 1, [3 x i16] [i16 2, i16 3, i16 4], %pair { i32 ptrtoint (ptr getelementptr (i8, ptr null, i64 40) to i32), double 0.5 }, {} {}, i128 -18446744073709551617, <3 x float> <float 1.0, float 2.0, float 3.0> }>, ptr %slot
  %loaded = load %mixed, ptr %slot
  %once = call %mixed @bump(%mixed %loaded, i1 true)
  %same = call %mixed @bump(%mixed %once, i1 false)
  %count = extractvalue %mixed %same, 2, 0
  %count.wide = zext i32 %count to i64
  call void @show(i64 %count.wide)
  %big = extractvalue %mixed %same, 4
  %top = ashr i128 %big, 64
  %top.word = trunc i128 %top to i64
  call void @show(i64 %top.word)
  %lanes = extractvalue %mixed %same, 5
  %lane = extractelement <3 x float> %lanes, i32 2
  %lane.word = fptosi float %lane to i64
  call void @show(i64 %lane.word)

  %many = call %many @forward(i64 44)
  %fourth = extractvalue %many %many, 3
  call void @show(i64 %fourth)
  %five = call { i64, ptr, i8, float, double } @in_registers(i64 9)
  %address = extractvalue { i64, ptr, i8, float, double } %five, 1
  %seven = load i32, ptr %address
  %byte = extractvalue { i64, ptr, i8, float, double } %five, 2
  %byte.wide = sext i8 %byte to i32
  %real = extractvalue { i64, ptr, i8, float, double } %five, 4
  %two = fptosi double %real to i32
  %partial = add i32 %seven, %byte.wide
  %status = add i32 %partial, %two
  call void @exchange(i32 5)
  ret i32 %status
}
