#include <algorithm>
#include <cstring>
#include <ranges>

#include "ir/core/names.hpp"
#include "ir/support/format.hpp"
#include "ir/text/float_bits.hpp"
#include "ir/text/writer.hpp"

namespace lightir::text {

namespace {

const Function* function_of(const Value& local) {
  if (const auto* instruction = local.try_as<Instruction>()) return instruction->get_function();
  return local.is<Argument>() ? local.as<Argument>()->get_parent() : local.as<BasicBlock>()->get_parent();
}

/// A signed integer of `bits` bits, from its bytes in memory.
std::string wide_decimal(std::string_view bytes, unsigned bits) {
  std::vector<uint32_t> pieces((bits + 31) / 32);
  std::memcpy(pieces.data(), bytes.data(), bytes.size());
  const bool is_negative = pieces.back() >> (bits - 1) % 32 & 1;
  if (is_negative) {
    bool carry = true;
    for (uint32_t& piece : pieces) carry = (piece = ~piece + carry) == 0 && carry;
    pieces.back() &= low_mask((bits - 1) % 32 + 1);
  }
  constexpr uint32_t billion = 1'000'000'000;
  std::string digits;
  while (!pieces.empty()) {
    uint64_t rest = 0;
    for (uint32_t& piece : std::views::reverse(pieces)) {
      rest = rest << 32 | piece;
      piece = rest / billion;
      rest %= billion;
    }
    while (!pieces.empty() && pieces.back() == 0) pieces.pop_back();
    digits.insert(0, formatted("{:0{}}", rest, pieces.empty() ? 1 : 9));
  }
  return is_negative ? "-" + digits : digits;
}

}  // namespace

void Writer::note_named_structs(const Type* type) {
  std::vector<const Type*> pending{type};
  while (!pending.empty()) {
    type = pending.back();
    pending.pop_back();
    if (!type || !noted_types_.insert(type).second) continue;
    if (type->is_struct_type()) {
      const auto* structure = static_cast<const StructType*>(type);
      if (!structure->is_literal()) named_structs_.push_back(structure);
      pending.insert(pending.end(), structure->members().begin(), structure->members().end());
      continue;
    }
    pending.push_back(type->element());
    if (type->is_function_type()) {
      const ArrayView<Type*> parameters = static_cast<const FunctionType*>(type)->parameters();
      pending.insert(pending.end(), parameters.begin(), parameters.end());
    }
  }
}

void Writer::write_part(const Type* type) {
  if (!type) return write("<no type>");
  const auto [text, is_new] = type_texts_.try_emplace(type);
  if (is_new) {
    text->second = type->print();
    note_named_structs(type);
  }
  out_ += text->second;
}

void Writer::write_part(Quoted quoted) {
  out_ += '"';
  append_escaped(out_, quoted.bytes);
  out_ += '"';
}

std::string Writer::local_name(const Value& value) {
  // Outside a whole function, names are worked out only if one is missing.
  if (const Function* function = function_of(value); value.name().empty() && function && !named_function_) {
    local_names_ = PrintedNames(*(named_function_ = function));
  }
  const std::string* given = local_names_.find(value);
  if (!given && value.name().empty()) return "<unnamed>";
  return quoted_if_needed(given ? *given : value.name());
}

void Writer::write_operand(const Value& value) {
  if (value.is_local()) return write("%", local_name(value));
  if (!value.is<GlobalValue>()) return write_constant(*value.as<Constant>());
  const std::string* given = global_names_.find(value);
  if (value.name().empty()) return write("@", given ? *given : std::to_string(value.id()));
  write("@", quoted_if_needed(given ? *given : value.name()));
}

void Writer::write_constant(const Constant& constant) {
  const Type* type = constant.get_type();
  switch (constant.kind()) {
    case Value::Kind::constant_int:
      if (type->is_int1_type()) return write(constant.is_zero() ? "false" : "true");
      return write(constant.as<ConstantInt>()->signed_value());
    case Value::Kind::constant_fp: return write(spell_floating_point(type, constant.as<ConstantFP>()->bits()));
    case Value::Kind::constant_zero:
      return write(type->is_pointer_type() ? "null" : type->is_integer_type() ? "0" : "zeroinitializer");
    case Value::Kind::undefined: return write("undef");
    case Value::Kind::constant_data:
      if (!type->is_array_type()) return write_wide_number(constant);
      if (type->element()->is_integer_type(8)) return write("c", Quoted{constant.as<ConstantData>()->bytes()});
      return write_elements(constant);
    case Value::Kind::constant_address: {
      const auto& address = *constant.as<ConstantAddress>();
      if (!address.get_module()->has_typed_pointers()) {
        return write("getelementptr (i8, ", Typed{address.base()}, ", i64 ", address.offset(), ")");
      }
      return write("bitcast (i8* getelementptr (i8, i8* bitcast (", Typed{address.base()}, " to i8*), i64 ",
                   address.offset(), ") to ", type, ")");
    }
    case Value::Kind::constant_expression: return write_expression(*constant.as<ConstantExpr>());
    case Value::Kind::block_address: return write_block_address(*constant.as<BlockAddress>());
    case Value::Kind::inline_assembly: {
      const auto& assembly = *constant.as<InlineAssembly>();
      return write("asm ", assembly.side_effects ? "sideeffect " : "", assembly.intel_syntax ? "inteldialect " : "",
                   Quoted{assembly.text}, ", ", Quoted{assembly.constraints});
    }
    default: return write_elements(constant);
  }
}

void Writer::write_wide_number(const Constant& constant) {
  const Type* type = constant.get_type();
  const std::string_view bytes = constant.as<ConstantData>()->bytes();
  if (type->is_integer_type()) return write(wide_decimal(bytes, type->bits()));
  __uint128_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  write(spell_floating_point(type, bits));
}

void Writer::write_elements(const Constant& aggregate) {
  const Type* type = aggregate.get_type();
  const bool is_packed = type->is_struct_type() && static_cast<const StructType*>(type)->is_packed();
  write(is_packed ? "<{ " : type->is_struct_type() ? "{ " : type->is_array_type() ? "[" : "<");
  write_list(std::views::iota(uint64_t{0}, type->element_count()),
             [&](uint64_t i) { write(Typed{aggregate.element(i)}); });
  write(is_packed ? " }>" : type->is_struct_type() ? " }" : type->is_array_type() ? "]" : ">");
}

void Writer::write_expression(const ConstantExpr& expression) {
  const Op opcode = expression.opcode();
  write(spelling(opcode));
  if (opcode == Op::icmp || opcode == Op::fcmp) write(" ", spelling(expression.predicate()));
  write(opcode == Op::getelementptr ? " (i8, " : " (");
  write_list(expression.get_operands(), [&](const Value* operand) { write(Typed{operand}); });
  if (opcode >= Op::trunc && opcode <= Op::bitcast) write(" to ", expression.get_type());
  write(")");
}

void Writer::write_block_address(const BlockAddress& address) {
  const Function* function = address.function();
  // No block has the label 0, so that entry says that the function's blocks are known.
  if (addressed_blocks_.try_emplace({function, 0}).second) {
    const PrintedNames names(*function);
    for (const BasicBlock& block : function->get_basic_blocks()) {
      const std::string* given = names.find(block);
      if (block.address_label()) addressed_blocks_[{function, block.address_label()}] = given ? *given : block.name();
    }
  }
  const auto block = addressed_blocks_.find({function, address.label()});
  if (block == addressed_blocks_.end()) return write("inttoptr (i32 1 to ", address.get_type(), ")");
  write("blockaddress(", function, ", %", quoted_if_needed(block->second), ")");
}

}  // namespace lightir::text
