; Names that an assembler would take for an immediate, a number, a register, a local label or syntax.
; REFERENCE: clang
@$dollar = internal global i32 1
@"9lives" = internal global i32 2
@rax = global i32 4
@"a b#c;d,e" = internal global i32 8
@0 = private global i32 16
@pointer = global ptr @"9lives"

define internal i32 @"$1"() noinline {
  %value = load volatile i32, ptr @$dollar
  ret i32 %value
}

define i32 @"1f"() noinline {
  %address = load volatile ptr, ptr @pointer
  %value = load volatile i32, ptr %address
  ret i32 %value
}

define i32 @main() {
  %a = call i32 @"$1"()
  %b = call i32 @"1f"()
  %c = load volatile i32, ptr @rax
  %d = load volatile i32, ptr @"a b#c;d,e"
  %e = load volatile i32, ptr @0
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %e
  ret i32 %sum
}
