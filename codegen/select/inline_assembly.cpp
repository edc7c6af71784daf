// Inline assembly. Each operand is given a physical register here, so that the statement is to the allocator what a
// call is, and its text is final.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "codegen/select/selector.hpp"
#include "ir/support/format.hpp"

namespace lightir::x86 {

namespace {

Register register_named(std::string_view name) {
  for (Register reg = 0; reg < register_count; ++reg) {
    for (const unsigned width : {1, 2, 4, 8, 32}) {
      if ((width < 32 || reg >= xmm0) && register_name(reg, width) == name) return reg;
    }
  }
  return no_register;
}

std::optional<Condition> condition_named(std::string_view name) {
  if (name == "z") return Condition::e;
  if (name == "c") return Condition::b;
  for (uint8_t code = 0; code <= static_cast<uint8_t>(Condition::g); ++code) {
    if (condition_name(static_cast<Condition>(code)) == name) return static_cast<Condition>(code);
  }
  const std::optional<Condition> opposite = name.starts_with('n') ? condition_named(name.substr(1)) : std::nullopt;
  return opposite ? std::optional(negated(*opposite)) : std::nullopt;
}

bool has_letter(std::string_view code, std::string_view letters) {
  return !code.starts_with('{') && code.find_first_of(letters) != std::string_view::npos;
}

}  // namespace

class AssemblyStatement {
 public:
  AssemblyStatement(Selector& selector, CallInst& call)
      : selector_(selector), call_(call), statement_(*call.callee()->as<InlineAssembly>()) {}

  void select() {
    read_constraints();
    for (Operand& operand : operands_) take_named_register(operand);
    for (Operand& operand : operands_) choose_place(operand);
    Effects effects{.results = clobbers_, .text = substitute()};
    std::vector<std::pair<Register, Register>> copies;
    for (Operand& operand : operands_) {
      if (operand.reg == no_register) continue;
      if (!operand.value) {
        effects.results |= set_of(operand.reg);
        continue;
      }
      Register from = selector_.in_register(operand.value);
      if (operand.in_memory && !operand.is_indirect) {
        const Address slot = Address::of(Anchor::slot, selector_.machine_.add_slot(operand.type->size(), 16));
        selector_.store_value(slot, operand.value, operand.type->size());
        from = selector_.address_register(slot);
      }
      copies.emplace_back(operand.reg, from);
      effects.uses |= set_of(operand.reg);
    }
    for (const auto& [physical, from] : copies) selector_.copy_to(physical, from);
    // It may push or call, so the red zone is not ours. A naked function has no frame but what its text builds.
    if (selector_.function_->has(Attributes::naked)) {
      effects.results = caller_saved;
    } else if (!effects.text.empty()) {
      selector_.machine_.has_calls = true;
    }
    selector_.emit_with_effects({Opcode::inline_assembly, 0}, std::move(effects));
    for (const bool flags : {false, true}) receive_results(flags);
  }

 private:
  struct Operand {
    std::string_view code;
    Type* type = nullptr;
    Value* value = nullptr;  // Null for a result.
    unsigned result = 0;
    bool is_indirect = false;
    bool in_memory = false;  // Then `reg` holds its address.
    Register reg = no_register;
    std::optional<Condition> flag;
  };

  [[noreturn]] void refuse(const std::string& what) const {
    throw Error(formatted("inline assembly: {} is not supported", what), call_.location());
  }

  void read_constraints() {
    unsigned arguments = 0;
    unsigned results = 0;
    const std::string constraints(statement_.constraints);
    for (const absl::string_view piece : absl::StrSplit(constraints, ',', absl::SkipEmpty())) {
      std::string_view code = statement_.constraints.substr(piece.data() - constraints.data(), piece.size());
      if (code.starts_with("~{")) {
        const Register reg = register_named(code.substr(2, code.size() - 3));
        if (reg != no_register && reg != rsp) clobbers_ |= set_of(reg);
        continue;
      }
      const std::string_view marks = code.substr(0, code.find_first_not_of("=&*%"));
      Operand operand{.code = code.substr(marks.size()), .is_indirect = has_letter(marks, "*")};
      if (marks.starts_with('=') && !operand.is_indirect) {
        Type* type = call_.get_type();
        operand.result = results++;
        if (type->is_void_type() || operand.result >= (type->is_struct_type() ? type->element_count() : 1))
          refuse("an output without a result");
        operand.type = type->is_struct_type() ? type->element(operand.result) : type;
      } else {
        if (arguments == call_.argument_count()) refuse("a constraint without an operand");
        operand.value = call_.argument(arguments++);
        operand.type = operand.value->get_type();
      }
      operands_.push_back(operand);
    }
    taken_ = clobbers_;
  }

  void take_named_register(Operand& operand) {
    if (operand.code.starts_with("{@cc"))
      operand.flag = condition_named(operand.code.substr(4, operand.code.size() - 5));
    if (!operand.code.starts_with('{') || operand.flag) return;
    operand.reg = register_named(operand.code.substr(1, operand.code.size() - 2));
    if (operand.reg == no_register || operand.reg == rsp || operand.is_indirect || is_x87(operand.type) ||
        class_of(operand.reg) != class_for(operand.type)) {
      refuse(formatted("the constraint '{}' on {}", operand.code, operand.type->print()));
    }
    taken_ |= set_of(operand.reg);
  }

  void choose_place(Operand& operand) {
    if (operand.reg != no_register || operand.flag) return;
    const std::string_view code = operand.code;
    if (unsigned tied = 0; absl::SimpleAtoi(std::string(code), &tied) && tied < operands_.size()) {
      operand.reg = operands_[tied].reg;
      if (operand.reg == no_register || class_of(operand.reg) != class_for(operand.type))
        refuse(formatted("the constraint '{}'", code));
      return;
    }
    const bool is_constant =
        operand.value && !operand.is_indirect && (operand.value->is<ConstantInt>() || operand.value->is<GlobalValue>());
    if (is_constant && has_letter(code, operand.value->is<ConstantInt>() ? "inIJKLMNOeZX" : "isX") &&
        (!has_letter(code, "r") || Selector::as_immediate(operand.value))) {
      return;
    }
    const bool is_general = class_for(operand.type) == RegisterClass::general;
    if (!operand.is_indirect && is_general && has_letter(code, "rqQRlgXp")) {
      operand.reg = take_from(has_letter(code, "Q") ? set_of(rax, rbx, rcx, rdx) : general_registers);
    } else if (!operand.is_indirect && !is_general && !is_x87(operand.type) && has_letter(code, "xvX")) {
      operand.reg = take_from(vector_registers);
    } else if (operand.value && has_letter(code, "moVgX")) {
      operand.in_memory = true;
      operand.reg = take_from(general_registers);
    } else {
      refuse(formatted("the constraint '{}' on {}", code, operand.type->print()));
    }
  }

  Register take_from(RegisterSet allowed) {
    const RegisterSet free = allowed & ~taken_ & ~set_of(rsp, rbp);
    if (!free) refuse("a statement with more operands than there are registers");
    const Register reg = first_of(free & caller_saved ? free & caller_saved : free);
    taken_ |= set_of(reg);
    return reg;
  }

  std::string spell(const Operand& operand, char modifier) const {
    const bool intel = statement_.intel_syntax;
    if (operand.reg == no_register) {
      if (!operand.value) refuse("naming a flag output");
      const auto* integer = operand.value->try_as<ConstantInt>();
      const std::string text =
          integer ? std::to_string(modifier == 'n' ? 0 - integer->signed_value() : integer->signed_value())
                  : std::string(selector_.options_->symbols.name(*operand.value->as<GlobalValue>()));
      return intel || modifier == 'c' || modifier == 'P' || modifier == 'n' ? text : "$" + text;
    }
    const std::string_view percent = intel ? "" : "%";
    if (operand.in_memory || modifier == 'a') {
      const std::string_view base = register_name(operand.reg, 8);
      return intel ? formatted("[{}]", base) : formatted("{}(%{})", modifier == 'H' ? "8" : "", base);
    }
    if (modifier == 'h' && operand.reg <= rbx) return formatted("{}{}h", percent, register_name(operand.reg, 1)[0]);
    const size_t stated = std::string_view("bwkqxt").find(modifier);
    if (modifier && stated == std::string_view::npos) refuse(formatted("the operand modifier '{}'", modifier));
    const unsigned width = modifier ? 1U << stated : operand.type->size();
    return formatted("{}{}", percent, register_name(operand.reg, operand.reg < xmm0 ? std::min(width, 8U) : width));
  }

  /// `$0` and `${0:k}` name operands, `$$` is a dollar, and `$(a$|b$)` has a text for each syntax.
  std::string substitute() const {
    const std::string_view text = statement_.text;
    std::string out;
    int alternative = -1;
    for (size_t at = 0; at < text.size();) {
      const bool is_ours = alternative < 0 || alternative == statement_.intel_syntax;
      std::string piece(1, text[at++]);
      if (piece == "$" && at < text.size()) piece = expand(text, at, alternative);
      if (is_ours) out += piece;
    }
    if (std::ranges::all_of(out, absl::ascii_isspace)) return "";
    return statement_.intel_syntax ? ".intel_syntax noprefix\n" + out + "\n.att_syntax" : out;
  }

  std::string expand(std::string_view text, size_t& at, int& alternative) const {
    const char mark = text[at];
    if (mark == '$' || mark == '(' || mark == '|' || mark == ')') {
      ++at;
      if (mark != '$') alternative = mark == ')' ? -1 : alternative + 1;
      return mark == '$' ? "$" : "";
    }
    const size_t end =
        std::min(mark == '{' ? text.find('}', at) : text.find_first_not_of("0123456789", at), text.size());
    const std::string_view reference = text.substr(at + (mark == '{'), end - at - (mark == '{'));
    at = end + (mark == '{');
    if (reference == ":uid") return formatted("{}0{}", selector_.function_->id(), selector_.machine_.effects.size());
    const size_t colon = std::min(reference.find(':'), reference.size());
    unsigned number = 0;
    if (!absl::SimpleAtoi(std::string(reference.substr(0, colon)), &number) || number >= operands_.size()) {
      refuse(formatted("the reference '${}'", reference));
    }
    return spell(operands_[number], colon + 1 < reference.size() ? reference[colon + 1] : '\0');
  }

  void receive_results(bool flags) {
    for (const Operand& operand : operands_) {
      if (operand.value || operand.flag.has_value() != flags) continue;
      const auto take = [&](Instruction& value) {
        if (!selector_.is_needed(value)) return;
        if (!flags) return selector_.receive(value, operand.reg, {.flags = Passing::zero_extend});
        const Register byte = selector_.emit(Opcode::set, 1, selector_.temporary(4)).when(*operand.flag).registers[0];
        selector_.emit(Opcode::movzb, 4, selector_.result(value), byte);
      };
      if (!call_.get_type()->is_struct_type()) {
        take(call_);
        continue;
      }
      for (Instruction* part : call_.users()) {
        if (part->numbers()[0] == static_cast<int32_t>(operand.result)) take(*part);
      }
    }
  }

  Selector& selector_;
  CallInst& call_;
  const InlineAssembly& statement_;
  std::vector<Operand> operands_;
  RegisterSet clobbers_ = 0;
  RegisterSet taken_ = 0;
};

void Selector::select_inline_assembly(CallInst& call) { AssemblyStatement(*this, call).select(); }

}  // namespace lightir::x86
