/* The tokens of SysY 2022 and Cminusf. */
%option reentrant noyywrap nounput noinput nodefault never-interactive 8bit

%{
#include "grammar.hpp"
#include "ir/support/format.hpp"

using lightir::frontend::fail;
using lightir::frontend::Parser;
using Token = Parser::token;

#define YY_USER_ACTION tree.advance(yyleng);
#define KEYWORD(name) return Parser::symbol_type(Token::TOKEN_##name, tree.token())
#define NAME() return Parser::make_NAME({tree.token_text(), tree.token()}, tree.token())
#define SYSY_KEYWORD(name) if (tree.is_sysy()) KEYWORD(name); NAME()
#define LITERAL(kind) return Parser::make_LITERAL(tree.kind##_literal(), tree.token())
%}

%x COMMENT

digit    [0-9]
hex      [0-9a-fA-F]
exponent [eE][-+]?{digit}+

%%

%{
  tree.finish_token();
  lightir::frontend::Span comment_start;
%}

[ \t\r\n\f\v]+|\xEF\xBB\xBF {}
"//"[^\n\0]*     { tree.only_in_sysy(tree.token(), "// comments"); }
"/*"             { comment_start = tree.token(); BEGIN(COMMENT); }
<COMMENT>"*/"    { BEGIN(INITIAL); }
<COMMENT>[^*\0]+|. {}
<COMMENT><<EOF>> { fail(comment_start, "this comment never ends"); }

"int"      { KEYWORD(INT); }
"float"    { KEYWORD(FLOAT); }
"void"     { KEYWORD(VOID); }
"if"       { KEYWORD(IF); }
"else"     { KEYWORD(ELSE); }
"while"    { KEYWORD(WHILE); }
"return"   { KEYWORD(RETURN); }
"const"    { SYSY_KEYWORD(CONST); }
"break"    { SYSY_KEYWORD(BREAK); }
"continue" { SYSY_KEYWORD(CONTINUE); }
"<="       { KEYWORD(LESS_EQUAL); }
">="       { KEYWORD(GREATER_EQUAL); }
"=="       { KEYWORD(EQUAL); }
"!="       { KEYWORD(NOT_EQUAL); }
"&&"       { KEYWORD(AND); }
"||"       { KEYWORD(OR); }

[-+*/%<>=!;,()\[\]{}]  { return Parser::symbol_type(yytext[0], tree.token()); }
[A-Za-z_][A-Za-z_0-9]* { NAME(); }

{digit}+|0[xX]{hex}+                                            { LITERAL(integer); }
({digit}+"."{digit}*|"."{digit}+){exponent}?|{digit}+{exponent} { LITERAL(float); }
0[xX]({hex}+"."?{hex}*|"."{hex}+)[pP][-+]?{digit}+              { LITERAL(float); }
\"([^"\\\n\0]|\\[^\n\0])*\"                                     { LITERAL(string); }

\"      { fail(tree.token(), "this string does not end on its line"); }
#       { fail(tree.token(), "there is no preprocessor", "the runtime's functions need no #include"); }
[!-~]   { fail(tree.token(), lightir::formatted("'{}' means nothing in this language", yytext[0])); }
.       { fail(tree.token(), lightir::formatted("the byte {:#04x} may only stand in a comment", yytext[0] & 0xff)); }
<<EOF>> { tree.advance(0); KEYWORD(YYEOF); }

%%

void lightir::frontend::parse(std::string_view text, Program& program) {
  yyscan_t scanner = nullptr;
  if (yylex_init(&scanner) != 0) throw std::bad_alloc();
  const std::unique_ptr<void, int (*)(yyscan_t)> owner(scanner, yylex_destroy);
  yy_scan_bytes(text.data(), static_cast<int>(text.size()), scanner);
  TreeBuilder tree(text, program);
  Parser(scanner, tree).parse();
}
