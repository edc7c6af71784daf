#include <ranges>

#include "ir/support/format.hpp"
#include "ir/text/spelling.hpp"
#include "ir/text/writer.hpp"

namespace lightir::text {

namespace {

std::string_view word_for(Ordering ordering) { return ordering_words[static_cast<size_t>(ordering)]; }

/// A compare-and-exchange that fails has not written anything.
Ordering without_release(Ordering ordering) {
  if (ordering == Ordering::release) return Ordering::monotonic;
  return ordering == Ordering::acq_rel ? Ordering::acquire : ordering;
}

}  // namespace

void Writer::write_instruction(const Instruction& instruction) {
  const Op opcode = instruction.opcode();
  if (!instruction.is_void()) write(&instruction, " = ");
  if (instruction.is_call() && instruction.has(Instruction::must_tail)) {
    write("musttail ");
  } else if (instruction.is_call() && instruction.has(Instruction::tail)) {
    write("tail ");
  }
  write(spelling(opcode));
  if ((instruction.is_load() || instruction.is_store()) && instruction.ordering() != Ordering::not_atomic)
    write(" atomic");
  write(spell_flags(instruction_flag_words, instruction.flags() & flags_allowed(opcode, instruction.get_type())));
  if (instruction.is_cmp() || instruction.is_fcmp()) write(" ", spelling(instruction.predicate()));
  if (opcode != Op::unreachable && opcode != Op::fence) write(" ");
  write_operands(instruction);
  write_attachments(instruction);
}

void Writer::write_operands(const Instruction& instruction) {
  const OperandValues operands = instruction.get_operands();
  const auto write_typed = [&](OperandValues values) {
    write_list(values, [&](const Value* value) { write(Typed{value}); });
  };
  const Type* type = instruction.get_type();
  if (instruction.isBinary() || instruction.is_cmp() || instruction.is_fcmp()) {
    if (!operands.empty()) write(operands[0]->get_type(), " ");
    return write_list(operands, [&](const Value* value) { write(value); });
  }
  switch (instruction.opcode()) {
    case Op::phi:
      write(type, " ");
      return write_list(std::views::iota(size_t{0}, operands.size() / 2),
                        [&](size_t i) { write("[ ", operands[2 * i], ", ", operands[2 * i + 1], " ]"); });
    case Op::ret: return operands.empty() ? write("void") : write_typed(operands);
    case Op::switch_:
      for (size_t i = 0; i + 1 < operands.size(); i += 2) {
        write(i == 0 ? "" : "    ", Typed{operands[i]}, ", ", Typed{operands[i + 1]}, i == 0 ? " [\n" : "\n");
      }
      return write("  ]");
    case Op::indirectbr:
      if (operands.empty()) return;
      write(Typed{operands[0]}, ", [");
      write_typed(operands.drop_front());
      return write("]");
    case Op::call: return write_call(*instruction.as<CallInst>());
    case Op::getelementptr: write(instruction.as<GetElementPtrInst>()->source_type(), ", "); break;
    case Op::alloca: write(instruction.as<AllocaInst>()->get_alloca_type(), operands.empty() ? "" : ", "); break;
    case Op::load: write(type, ", "); break;
    case Op::atomicrmw:
      write(atomic_operation_words[static_cast<size_t>(instruction.as<AtomicRmwInst>()->operation())], " ");
      break;
    case Op::target: {
      const auto& machine = *instruction.as<TargetInst>();
      write(type, " ",
            namer_ ? std::string(namer_(machine.machine_opcode())) : formatted("#{}", machine.machine_opcode()), "(");
      write_typed(operands);
      write(")");
      return machine.immediate() ? write(", immediate ", machine.immediate()) : void();
    }
    default: break;
  }
  write_typed(operands);
  if (instruction.is_cast()) return write(" to ", type);
  switch (instruction.opcode()) {
    case Op::va_arg: return write(", ", type);
    case Op::extractvalue:
    case Op::insertvalue:
      for (const int32_t index : instruction.numbers()) write(", ", index);
      return;
    case Op::shufflevector:
      write(", <", instruction.numbers().size(), " x i32> <");
      write_list(instruction.numbers(), [&](int32_t lane) { lane < 0 ? write("i32 undef") : write("i32 ", lane); });
      return write(">");
    default:
      if (instruction.opcode() >= Op::alloca && instruction.opcode() <= Op::fence) write_memory_access(instruction);
  }
}

void Writer::write_memory_access(const Instruction& access) {
  if (access.ordering() != Ordering::not_atomic) write(" ", word_for(access.ordering()));
  if (access.opcode() == Op::cmpxchg) write(" ", word_for(without_release(access.ordering())));
  if (access.opcode() == Op::fence) return;
  // A module that was built looks as the course prints it, with no alignments that go without saying.
  if (access.get_module()->has_typed_pointers() && access.ordering() == Ordering::not_atomic) {
    const Type* object = access.is_alloca() ? access.as<AllocaInst>()->get_alloca_type() : access.get_type();
    if (access.is_store() && access.get_num_operand() > 0) object = access.get_operand(0)->get_type();
    if (object && object->alignment() == access.alignment()) return;
  }
  write(", align ", access.alignment());
}

void Writer::write_passing(Passing passing) {
  if (passing.has(Passing::sign_extend)) write(" signext");
  if (passing.has(Passing::zero_extend)) write(" zeroext");
  if (passing.pointee) {
    const char* word = passing.has(Passing::by_value)        ? " byval("
                       : passing.has(Passing::struct_return) ? " sret("
                                                             : " elementtype(";
    write(word, passing.pointee, ")");
  }
  if (passing.alignment) write(" align ", passing.alignment);
}

void Writer::write_result(const Signature& signature, uint32_t attributes) {
  if (signature.type->get_return_type()->is_pointer_type()) {
    if (attributes & Attributes::result_no_alias) write("noalias ");
    if (attributes & Attributes::result_non_null) write("nonnull ");
  }
  if (signature.result.has(Passing::sign_extend)) write("signext ");
  if (signature.result.has(Passing::zero_extend)) write("zeroext ");
}

void Writer::write_function_attributes(uint32_t attributes) {
  write(spell_flags(function_attribute_words, attributes));
  if (attributes & Attributes::frame_pointer) write(R"( "frame-pointer"="all")");
  if (attributes & Attributes::realign_stack) write(R"( "stackrealign")");
}

void Writer::write_call(const CallInst& call) {
  if (!call.signature() || call.get_num_operand() == 0) return;
  const FunctionType* type = call.get_function_type();
  write_result(*call.signature(), call.own_attributes());
  write(type->is_variadic() ? type : call.get_type(), " ", call.callee(), "(");
  write_list(std::views::iota(0U, call.argument_count()), [&](unsigned i) {
    write(call.argument(i)->get_type());
    write_passing(call.signature()->argument(i));
    write(" ", call.argument(i));
  });
  write(")");
  write_function_attributes(call.own_attributes());
}

unsigned Writer::metadata_node(const std::string& contents) {
  const auto [node, is_new] = metadata_numbers_.try_emplace(contents, metadata_numbers_.size());
  if (is_new) metadata_ += formatted("!{} = !{{{}}}\n", node->second, node->first);
  return node->second;
}

unsigned Writer::alias_type_node(const Module& module, uint32_t type) {
  if (const auto known = alias_type_nodes_.find(type); known != alias_type_nodes_.end()) return known->second;
  std::string members;
  for (const AliasType::Member& member : module.alias_types[type].members) {
    members += formatted(", !{}, i64 {}", alias_type_node(module, member.type), member.offset);
  }
  const unsigned node = metadata_node(formatted("!\"type {}\"{}", alias_type_nodes_.size(), members));
  return alias_type_nodes_[type] = node;
}

void Writer::write_attachments(const Instruction& instruction) {
  if ((instruction.is_load() || instruction.is_store()) && instruction.alias_tag()) {
    const Module& module = *instruction.get_module();
    const AliasTag& tag = module.alias_tags[instruction.alias_tag()];
    const unsigned base = alias_type_node(module, tag.base), access = alias_type_node(module, tag.access);
    write(", !tbaa !", metadata_node(formatted("!{}, !{}, i64 {}", base, access, tag.offset)));
  }
  if (instruction.successor_count() > 1 && instruction.numbers().size() == instruction.successor_count()) {
    std::string weights = "!\"branch_weights\"";
    for (const int32_t weight : instruction.numbers()) weights += formatted(", i32 {}", weight);
    write(", !prof !", metadata_node(weights));
  }
}

}  // namespace lightir::text
