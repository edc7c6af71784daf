// Reads values as polynomials. trip_count.cpp and inequalities.cpp hold the rest of the class.
#include "ir/analysis/evolution.hpp"

#include <algorithm>

namespace lightir {

namespace {

constexpr unsigned max_depth = 12;
/// Symbols are found by search, so their number is limited.
constexpr size_t max_symbols = 400;

uint16_t flag_for(Reading reading) {
  if (reading == Reading::modular) return 0;
  return reading == Reading::as_signed ? Instruction::no_signed_wrap : Instruction::no_unsigned_wrap;
}

Polynomial read_constant(const ConstantInt& constant, Reading reading) {
  const int64_t value =
      reading == Reading::as_unsigned ? static_cast<int64_t>(constant.bits()) : constant.signed_value();
  return value == INT64_MIN || (reading == Reading::as_unsigned && value < 0) ? Polynomial::invalid() : value;
}

bool is_constant_offset(const Instruction& instruction) {
  return (instruction.is_add() || instruction.is_gep()) && instruction.get_num_operand() == 2 &&
         instruction.get_operand(1)->is<ConstantInt>();
}

}  // namespace

void Evolution::focus(const Loop& scope, bool shallow) {
  scope_ = &scope;
  shallow_ = shallow;
  allows_variable_step_ = false;
  reread();
  readings_.resize(1);
  symbols_.resize(1);
  loops_.clear();
}

Polynomial Evolution::read(Value* value, Reading reading, unsigned depth) {
  if (const auto* constant = value->try_as<ConstantInt>()) return read_constant(*constant, reading);
  if (value->get_type()->is_pointer_type()) {
    reading = Reading::modular;
    if (auto* address = value->try_as<ConstantAddress>()) return opaque(address->base(), reading) + address->offset();
  } else if (!value->get_type()->is_word_integer()) {
    return Polynomial::invalid();
  }
  if (value->is<UndefValue>()) return Polynomial::invalid();
  auto* instruction = value->try_as<Instruction>();
  if (!instruction || depth > max_depth) return opaque(value, reading);

  const uint32_t id = instruction->id();
  if (id >= slots_.size()) slots_.resize(instruction->get_function()->value_count());
  if (slots_[id].epoch != reading_epoch_) slots_[id] = {reading_epoch_, {}};
  const auto index = static_cast<size_t>(reading);
  if (const uint32_t known = slots_[id].readings[index]) return readings_[known];
  Polynomial result = read_instruction(*instruction, reading, depth + 1);
  if (!result.is_valid()) result = opaque(value, reading);
  slots_[id].readings[index] = static_cast<uint32_t>(readings_.size());
  readings_.push_back(result);
  return result;
}

Polynomial Evolution::read_instruction(Instruction& instruction, Reading reading, unsigned depth) {
  if (shallow_ && scope_->is_invariant(&instruction) && !is_constant_offset(instruction)) return Polynomial::invalid();
  switch (instruction.opcode()) {
    case Op::phi: return read_phi(*instruction.as<PhiInst>(), reading);
    case Op::or_:
      if (!instruction.has(Instruction::disjoint)) break;
      return read_arithmetic(instruction, reading, depth);
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::shl:
      if (reading != Reading::modular && !(instruction.flags() & flag_for(reading))) break;
      return read_arithmetic(instruction, reading, depth);
    case Op::xor_: {
      const auto* mask = instruction.get_operand(1)->try_as<ConstantInt>();
      if (!mask || !mask->is_all_ones() || reading == Reading::as_unsigned) break;
      return -read(instruction.get_operand(0), reading, depth) - 1;
    }
    case Op::sext:
      if (reading == Reading::as_unsigned) break;
      return read(instruction.get_operand(0), Reading::as_signed, depth);
    case Op::zext:
      return read(instruction.get_operand(0),
                  instruction.has(Instruction::non_negative) ? Reading::as_signed : Reading::as_unsigned, depth);
    case Op::trunc:
      if (reading != Reading::modular && !(instruction.flags() & flag_for(reading))) break;
      return read(instruction.get_operand(0), reading, depth);
    case Op::getelementptr: {
      Polynomial sum = read(instruction.get_operand(0), reading, depth);
      const int64_t offset = instruction.as<GetElementPtrInst>()->split_offset([&](Value* index, uint64_t stride) {
        const Reading index_reading = index->get_type()->bits() == 64 ? Reading::modular : Reading::as_signed;
        sum = sum + read(index, index_reading, depth) * static_cast<int64_t>(stride);
      });
      return sum + offset;
    }
    default: break;
  }
  return Polynomial::invalid();
}

Polynomial Evolution::read_arithmetic(Instruction& arithmetic, Reading reading, unsigned depth) {
  const Polynomial left = read(arithmetic.get_operand(0), reading, depth);
  const Polynomial right = read(arithmetic.get_operand(1), reading, depth);
  switch (arithmetic.opcode()) {
    case Op::add:
    case Op::or_: return left + right;
    case Op::sub: return left - right;
    case Op::mul: {
      // A product of sums that the scope does not change is better left whole.
      const bool grows = left.terms().size() * right.terms().size() > 1;
      return grows && scope_->is_invariant(&arithmetic) ? Polynomial::invalid() : left * right;
    }
    case Op::shl:
      if (!right.is_constant() || static_cast<uint64_t>(right.constant()) >= arithmetic.get_type()->bits() - 1) break;
      return left * (int64_t{1} << right.constant());
    default: break;
  }
  return Polynomial::invalid();
}

Polynomial Evolution::read_phi(PhiInst& phi, Reading reading) {
  const Loop* loop = forest_.loop_of(phi.get_parent());
  if (!loop || loop->header != phi.get_parent() || !scope_->contains(loop)) return Polynomial::invalid();
  const auto induction = find_induction(phi, *loop);
  if (!induction || (reading != Reading::modular && !(induction->flags & flag_for(reading)))) {
    return Polynomial::invalid();
  }
  return unwrapped(*induction, *loop, reading);
}

Polynomial Evolution::unwrapped(const Induction& induction, const Loop& loop, Reading reading) {
  // Chains of inductions that start from one another are cut short.
  constexpr unsigned depth = max_depth / 2;
  if (loop.depth - scope_->depth > depth || nesting_ > depth) return Polynomial::invalid();
  ++nesting_;
  Polynomial step = induction.scale;
  if (induction.step) {
    const bool is_narrow_index = induction.next->is_gep() && induction.step->get_type()->bits() < 64;
    step = step * read(induction.step, is_narrow_index ? Reading::as_signed : reading, depth);
  }
  const Polynomial start = read(induction.start, reading, depth);
  --nesting_;
  return start + step * Polynomial::of_symbol(counter(loop));
}

Polynomial Evolution::opaque(Value* value, Reading reading) {
  const auto kind = reading == Reading::as_unsigned ? Meaning::unsigned_value : Meaning::signed_value;
  for (size_t symbol = symbols_.size(); --symbol;) {
    if (symbols_[symbol].value == value && symbols_[symbol].kind == kind) return Polynomial::of_symbol(symbol);
  }
  return Polynomial::of_symbol(add_symbol({kind, value}));
}

Symbol Evolution::add_symbol(const Meaning& meaning) {
  if (meaning.value && symbols_.size() > max_symbols) return 0;
  symbols_.push_back(meaning);
  return static_cast<Symbol>(symbols_.size() - 1);
}

Evolution::LoopState& Evolution::state(const Loop& loop) {
  const auto found = std::ranges::find(loops_, &loop, &LoopState::loop);
  return found != loops_.end() ? *found : loops_.emplace_back(LoopState{&loop});
}

Symbol Evolution::counter(const Loop& loop) {
  LoopState& known = state(loop);
  if (!known.counter) known.counter = add_symbol({Meaning::counter, nullptr, &loop});
  return known.counter;
}

bool Evolution::varies_in(Symbol symbol, const Loop& loop) {
  const Meaning meant = symbols_[symbol];
  if (meant.value) return !loop.is_invariant(meant.value);
  if (meant.kind == Meaning::counter) return loop.contains(meant.loop);
  const CountedExit& exit = *counted_exit(*meant.loop);
  return !is_invariant(exit.first, loop) || !is_invariant(exit.bound, loop);
}

bool Evolution::is_invariant(const Polynomial& polynomial, const Loop& loop) {
  return polynomial.is_valid() && !polynomial.any_symbol([&](Symbol symbol) { return varies_in(symbol, loop); });
}

Symbol Evolution::base_pointer(const Polynomial& address) const {
  for (const Term& term : address.terms()) {
    const Value* value = symbols_[term.factors[0]].value;
    if (term.degree() == 1 && term.coefficient == 1 && value && value->get_type()->is_pointer_type()) {
      return term.factors[0];
    }
  }
  return 0;
}

const Loop* Evolution::innermost_loop(const Polynomial& polynomial) const {
  const Loop* innermost = nullptr;
  for (const Term& term : polynomial.terms()) {
    for (const Symbol symbol : term.symbols()) {
      const Meaning& meant = symbols_[symbol];
      if (meant.kind == Meaning::counter && (!innermost || meant.loop->depth > innermost->depth))
        innermost = meant.loop;
    }
  }
  return innermost;
}

Polynomial Evolution::stride(const Polynomial& polynomial, const Loop& loop) {
  const Symbol own = counter(loop);
  const Polynomial factor = polynomial.factor_of(own);
  return is_invariant(factor, loop) && is_invariant(polynomial.without(own), loop) ? factor : Polynomial::invalid();
}

}  // namespace lightir
