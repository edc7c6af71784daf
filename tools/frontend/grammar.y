// SysY 2022 and Cminusf in one grammar. TreeBuilder refuses what the current language lacks.
%require "3.6"
%language "c++"
%define api.namespace {lightir::frontend}
%define api.parser.class {Parser}
%define api.value.type variant
%define api.value.automove
%define api.token.constructor
%define api.token.prefix {TOKEN_}
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%param {void* scanner} {TreeBuilder& tree}

%code requires {
#include "tools/frontend/tree_builder.hpp"
}

%code provides {
#define YY_DECL \
  lightir::frontend::Parser::symbol_type next_token(void* yyscanner, lightir::frontend::TreeBuilder& tree)
YY_DECL;
}

%code {
#define yylex next_token

namespace {
template <typename T>
std::vector<T*> appended(std::vector<T*> list, T* item) {
  list.push_back(item);
  return list;
}
}  // namespace
}

%token YYEOF 0 "the end of the file"
%token <Name> NAME "a name"
%token <Expression*> LITERAL "a number"
%token INT "'int'" FLOAT "'float'" VOID "'void'" CONST "'const'"
%token IF "'if'" ELSE "'else'" WHILE "'while'" RETURN "'return'" BREAK "'break'" CONTINUE "'continue'"
%token LESS_EQUAL "'<='" GREATER_EQUAL "'>='" EQUAL "'=='" NOT_EQUAL "'!='" AND "'&&'" OR "'||'"

%type <Scalar> type
%type <Declaration> declaration
%type <Variable*> declarator parameter
%type <std::vector<Variable*>> declarators parameters parameter_list
%type <Statement*> block statement
%type <std::vector<Statement*>> block_items
%type <Expression*> expression access initialiser
%type <std::vector<Expression*>> subscripts parameter_bounds arguments initialisers

%precedence NO_ELSE
%precedence ELSE
%precedence '='
%left OR
%left AND
%left EQUAL NOT_EQUAL
%left '<' '>' LESS_EQUAL GREATER_EQUAL
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%%

program
  : %empty
  | program declaration                        { tree.program().items.emplace_back($2); }
  | program type NAME '(' parameters ')' block { tree.add_routine({$3, $2, $5, $7}); }
  ;

type
  : INT   { $$ = Scalar::int_; }
  | FLOAT { $$ = Scalar::float_; }
  | VOID  { $$ = Scalar::void_; }
  ;

declaration
  : type declarators ';'       { $$ = tree.declaration(false, $1, $2); }
  | CONST type declarators ';' { $$ = tree.declaration(true, $2, $3); }
  ;

declarators
  : declarator                 { $$ = {$1}; }
  | declarators ',' declarator { $$ = appended($1, $3); }
  ;

declarator
  : NAME subscripts                 { $$ = tree.variable($1, $2, nullptr); }
  | NAME subscripts '=' initialiser { $$ = tree.variable($1, $2, $4); }
  ;

initialiser
  : expression
  | '{' '}'                  { $$ = tree.braces({}, @$); }
  | '{' initialisers '}'     { $$ = tree.braces($2, @$); }
  | '{' initialisers ',' '}' { $$ = tree.braces($2, @$); }
  ;

initialisers
  : initialiser                  { $$ = {$1}; }
  | initialisers ',' initialiser { $$ = appended($1, $3); }
  ;

parameters
  : %empty {}
  | VOID   {}
  | parameter_list
  ;

parameter_list
  : parameter                    { $$ = {$1}; }
  | parameter_list ',' parameter { $$ = appended($1, $3); }
  ;

parameter
  : type NAME                  { $$ = tree.parameter($1, $2, {}); }
  | type NAME parameter_bounds { $$ = tree.parameter($1, $2, $3); }
  ;

parameter_bounds
  : '[' ']'                             { $$ = {nullptr}; }
  | parameter_bounds '[' expression ']' { $$ = appended($1, $3); }
  ;

block
  : '{' block_items '}' { $$ = tree.block($2, @$); }
  ;

block_items
  : %empty                  {}
  | block_items statement   { $$ = appended($1, $2); }
  | block_items declaration { $$ = appended($1, tree.statement($2, @2)); }
  ;

statement
  : block
  | ';'                                            { $$ = tree.block({}, @$); }
  | expression ';'                                 { $$ = tree.statement($1, @$); }
  | IF '(' expression ')' statement %prec NO_ELSE  { $$ = tree.conditional($3, $5, nullptr, @$); }
  | IF '(' expression ')' statement ELSE statement { $$ = tree.conditional($3, $5, $7, @$); }
  | WHILE '(' expression ')' statement             { auto* body = $5; $$ = tree.statement(While{$3, body}, @$, body->height); }
  | RETURN ';'                                     { $$ = tree.statement(Return{nullptr}, @$); }
  | RETURN expression ';'                          { $$ = tree.statement(Return{$2}, @$); }
  | BREAK ';'                                      { $$ = tree.statement(Jump::break_, @1); }
  | CONTINUE ';'                                   { $$ = tree.statement(Jump::continue_, @1); }
  ;

expression
  : LITERAL
  | access
  | '(' expression ')'                  { $$ = $2; }
  | NAME '(' ')'                        { $$ = tree.call($1, {}, @$); }
  | NAME '(' arguments ')'              { $$ = tree.call($1, $3, @$); }
  | access '=' expression               { $$ = tree.assignment($1, $3, @$); }
  | '+' expression %prec UNARY          { $$ = tree.unary(Operator::add, $2, @$); }
  | '-' expression %prec UNARY          { $$ = tree.unary(Operator::subtract, $2, @$); }
  | '!' expression %prec UNARY          { $$ = tree.unary(Operator::not_, $2, @$); }
  | expression '*' expression           { $$ = tree.binary(Operator::multiply, $1, $3, @$, @2); }
  | expression '/' expression           { $$ = tree.binary(Operator::divide, $1, $3, @$, @2); }
  | expression '%' expression           { $$ = tree.binary(Operator::remainder, $1, $3, @$, @2); }
  | expression '+' expression           { $$ = tree.binary(Operator::add, $1, $3, @$, @2); }
  | expression '-' expression           { $$ = tree.binary(Operator::subtract, $1, $3, @$, @2); }
  | expression '<' expression           { $$ = tree.binary(Operator::less, $1, $3, @$, @2); }
  | expression '>' expression           { $$ = tree.binary(Operator::greater, $1, $3, @$, @2); }
  | expression LESS_EQUAL expression    { $$ = tree.binary(Operator::less_equal, $1, $3, @$, @2); }
  | expression GREATER_EQUAL expression { $$ = tree.binary(Operator::greater_equal, $1, $3, @$, @2); }
  | expression EQUAL expression         { $$ = tree.binary(Operator::equal, $1, $3, @$, @2); }
  | expression NOT_EQUAL expression     { $$ = tree.binary(Operator::not_equal, $1, $3, @$, @2); }
  | expression AND expression           { $$ = tree.binary(Operator::and_, $1, $3, @$, @2); }
  | expression OR expression            { $$ = tree.binary(Operator::or_, $1, $3, @$, @2); }
  ;

access
  : NAME subscripts { $$ = tree.access($1, $2, @$); }
  ;

subscripts
  : %empty                        {}
  | subscripts '[' expression ']' { $$ = appended($1, $3); }
  ;

arguments
  : expression               { $$ = {$1}; }
  | arguments ',' expression { $$ = appended($1, $3); }
  ;

%%

void lightir::frontend::Parser::report_syntax_error(const context& state) const {
  symbol_kind_type kinds[YYNTOKENS];
  std::vector<std::string_view> expected(state.expected_tokens(kinds, YYNTOKENS));
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = symbol_name(kinds[i]);
  tree.syntax_error(expected);
}

void lightir::frontend::Parser::error(const Span& span, const std::string& message) { fail(span, message); }
