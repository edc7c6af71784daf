; RUN(EXACT): -O0
; STATUS: 1
define void @targets(i1 %c) {
  br %end
%middle:
  br i1 %c, label %end
end:
  ret
}

define i32 @loop_to_entry() {
entry:
  br label %entry
}

define i32 @numbered(i1 %0) {
  br i1 %0, label %2, label %4
2:
  %3 = add i32 1, 2
  br label %4
4:
  %5 = add i32 %3, %6
  %6 = add i32 1, 1
  ret i32 %5
}

define i32 @phis(i32 %n) {
entry:
  switch i32 %n, label %end [ i32 1, label %end
                              i32 2, label %other ]
other:
  %stray = phi i32 [ 0, %end ]
  br label %end
end:
  %merged = phi i32 [ 1, %entry ], [ 2, %other ]
  ret i32 %merged
}

define i32 @cases(i32 %n) {
  switch i32 %n, label %end [ i32 1, label %end
                              i32 1, label %end ]
end:
  %x = add i32 %n, 1
  %late = phi i32 [ 0, %0 ]
  ret i32 %x
}

define i32 @unfinished() {
  %x = add i32 1, 2
}
; EXACT:
; control_flow.ll:4:6: error: expected 'label', but found '%end'
;     br %end
;        ^~~~
; help: a target is written as: label %name
; control_flow.ll:5:1: error: a label is defined without '%'
;   %middle:
;   ^~~~~~~
; help: write middle:
; control_flow.ll:6:23: error: expected ',' at the end of this line
;     br i1 %c, label %end
;                         ^
; help: a conditional branch has two targets: br i1 %c, label %yes, label %no
; control_flow.ll:9:1: error: expected a type, but found '}'
;   }
;   ^
; help: to return nothing, write 'ret void'
; control_flow.ll:13:12: error: nothing may branch to a function's first block
;     br label %entry
;              ^~~~~~
; help: put a new block before it, which branches to it
; control_flow.ll:22:16: error: '%3' is not defined on every path to this use
;     %5 = add i32 %3, %6
;                  ^~
; help: '%4' can be reached without passing '%2', which defines it; merge the paths with a phi, or keep the value in an alloca
; control_flow.ll:22:20: error: '%6' is used before it is defined
;     %5 = add i32 %3, %6
;                      ^~
; help: a value never changes; a phi, or a load from an alloca, carries one round a loop
; control_flow.ll:32:25: error: this phi names '%end', which does not branch to '%other'
;     %stray = phi i32 [ 0, %end ]
;                           ^~~~
; control_flow.ll:35:3: error: this phi has no value for another edge from '%entry'
;     %merged = phi i32 [ 1, %entry ], [ 2, %other ]
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; help: a phi needs an entry for each edge into its block: add [ VALUE, %entry ]
; control_flow.ll:40:3: error: this switch has the case 1 twice
;     switch i32 %n, label %end [ i32 1, label %end
;     ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
; control_flow.ll:44:3: error: a phi must come before the other instructions of its block
;     %late = phi i32 [ 0, %0 ]
;     ^~~~~~~~~~~~~~~~~~~~~~~~~
; control_flow.ll:50:1: error: this block does not end with a terminator
;   }
;   ^
; help: end it with 'ret i32 VALUE', a branch or 'unreachable'
