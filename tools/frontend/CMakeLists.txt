find_package(BISON 3.6 REQUIRED)
find_package(FLEX REQUIRED)
bison_target(grammar grammar.y ${CMAKE_CURRENT_BINARY_DIR}/grammar.cpp COMPILE_FLAGS "-Wall -Werror --no-lines")
flex_target(lexer lexer.l ${CMAKE_CURRENT_BINARY_DIR}/lexer.cpp COMPILE_FLAGS --noline)
add_flex_bison_dependency(lexer grammar)

add_library(lightc_frontend STATIC
  checker.cpp constants.cpp frontend.cpp generator.cpp globals.cpp scopes.cpp tree_builder.cpp
  ${BISON_grammar_OUTPUTS} ${FLEX_lexer_OUTPUTS})
target_link_libraries(lightc_frontend PUBLIC lightir)
