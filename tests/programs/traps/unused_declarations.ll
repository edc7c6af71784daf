; No library defines these, so the program links only if the output never mentions them.
@missing_variable = external global i32
@missing_hidden_variable = external hidden global i32

declare void @missing_function()
declare hidden void @missing_hidden_function()

define i32 @main() {
  ret i32 5
}
