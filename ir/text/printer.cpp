#include "ir/text/printer.hpp"

#include <array>

#include "ir/core/phi_completion.hpp"
#include "ir/text/writer.hpp"

namespace lightir {

namespace {

template <typename Subject>
std::string printed(void (text::Writer::*write)(const Subject&), const Subject& subject,
                    MachineOpcodeNamer namer = nullptr) {
  text::Writer writer(namer);
  (writer.*write)(subject);
  return std::move(writer).take();
}

void prepare_for_printing(Function& function) {
  if (function.get_module()->has_typed_pointers()) complete_phis(function);
  function.set_instr_name();
}

}  // namespace

std::string print_module(const Module& module) { return printed(&text::Writer::write_module, module); }

std::string print_function(const Function& function, MachineOpcodeNamer namer) {
  return printed(&text::Writer::write_function, function, namer);
}

std::string print_instruction(const Instruction& instruction) {
  return printed(&text::Writer::write_instruction, instruction);
}

std::string print_operand(const Value& value) { return printed(&text::Writer::write_operand, value); }

std::string print_as_op(Value* value, bool with_type) {
  return (with_type ? value->get_type()->print() + " " : "") + print_operand(*value);
}

std::string print_instr_op_name(Instruction::OpID opcode) {
  constexpr std::array comparisons{"sge", "sgt", "sle", "slt", "eq", "ne", "uge", "ugt", "ule", "ult", "ueq", "une"};
  return std::string(opcode >= Op::ge ? comparisons[opcode - Op::ge] : spelling(opcode));
}

std::string Value::print() {
  switch (kind()) {
    case Kind::instruction: return print_instruction(*as<Instruction>());
    case Kind::argument: return print_as_op(this, true);
    case Kind::block: {
      text::Writer writer;
      writer.write_block(*as<BasicBlock>());
      return std::move(writer).take();
    }
    case Kind::function: prepare_for_printing(*as<Function>()); return print_function(*as<Function>());
    case Kind::global_variable: return printed(&text::Writer::write_variable, *as<GlobalVariable>());
    case Kind::global_alias: return printed(&text::Writer::write_alias, *as<GlobalAlias>());
    default: return print_operand(*this);
  }
}

void Function::set_instr_name() {
  const text::PrintedNames names(*this);
  text::for_each_local(*this, [&](Value& value) {
    const std::string* name = names.find(value);
    if (name) value.adopt_name(value.is<Argument>() ? get_module()->keep_text(*name).data() : arena_.copy_text(*name));
  });
}

void Module::set_print_name() {
  for (Function& function : functions_) function.set_instr_name();
}

std::string Module::print() {
  for (Function& function : functions_) prepare_for_printing(function);
  return print_module(*this);
}

}  // namespace lightir
