; Independent mistakes are all reported, each with a hint, and none causes a further error.
; RUN(EXACT): -O0
; STATUS: 1
@counter = global i32 0

define i32 @values(i32 %n) {
  %a = 5
  %b = add i32 %n, i32 1
  %c = add i32 @counter, 1
  %d = load i32* @counter
  %e = div i32 %n, 2
  %f = icmp lt i32 %n, 2
  %n = add i32 %n, 1
  %g = store i32 1, ptr @counter
  %h = add i32 %a, %b
  %i = mul i32 %n, 2.5
  %j = call i32 @getint()
  %k = load i32, ptr %counter
  store %n, ptr @counter  // keep it
  ret i32 %h
}

define int @result() {
  ret i32 0
}
; EXACT:
; newcomers.ll:7:8: error: expected an instruction, but found '5'
;     %a = 5
;          ^
; help: nothing is copied by '='; use the value itself, or add 0 to it
; newcomers.ll:8:20: error: expected a value, but found 'i32'
;     %b = add i32 %n, i32 1
;                      ^~~
; help: this operand takes no type of its own
; newcomers.ll:9:16: error: '@counter' is ptr, but add expects i32
;     %c = add i32 @counter, 1
;                  ^~~~~~~~
; help: load it first: %counter.value = load i32, ptr @counter
; newcomers.ll:10:18: error: expected ',', but found '@counter'
;     %d = load i32* @counter
;                    ^~~~~~~~
; help: since LLVM 3.7 the type that is pointed to comes first: load i32, i32* %p
; newcomers.ll:11:8: error: there is no instruction 'div'
;     %e = div i32 %n, 2
;          ^~~
; help: write sdiv for signed integers, udiv for unsigned ones, or fdiv
; newcomers.ll:12:13: error: expected a comparison, but found 'lt'
;     %f = icmp lt i32 %n, 2
;               ^~
; help: icmp takes eq, ne, the signed slt, sle, sgt, sge, or the unsigned ult, ule, ugt, uge
; newcomers.ll:13:3: error: '%n' is already defined, on line 6
;     %n = add i32 %n, 1
;     ^~
; help: a name is given a value only once; choose a new one, or keep a variable in an alloca
; newcomers.ll:14:3: error: this store gives no value to name
;     %g = store i32 1, ptr @counter
;     ^~
; help: remove '%g ='
; newcomers.ll:16:20: error: '2.5' is not an integer, but mul expects i32
;     %i = mul i32 %n, 2.5
;                      ^~~
; help: floating-point numbers have the type float or double
; newcomers.ll:17:17: error: '@getint' is not declared
;     %j = call i32 @getint()
;                   ^~~~~~~
; help: a function from elsewhere needs a line such as: declare i32 @getint(i32)
; newcomers.ll:18:22: error: this function has no value named '%counter'
;     %k = load i32, ptr %counter
;                        ^~~~~~~~
; help: the global is written @counter
; newcomers.ll:19:9: error: there is no type named '%n'
;     store %n, ptr @counter  // keep it
;           ^~
; help: a value needs its type first: i32 %n
; newcomers.ll:23:8: error: expected a type, but found 'int'
;   define int @result() {
;          ^~~
; help: write i32
