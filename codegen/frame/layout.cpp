// Blocks are joined into chains along the most frequent edges, as Pettis and Hansen do, so that those fall through.
// The chains then keep the program's order, with the cold ones last.
#include "codegen/frame/layout.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

namespace lightir::x86 {

namespace {

constexpr float cold_share = 0.02F;
constexpr float frequent_return = 0.3F;
constexpr uint32_t longest_shared_block = 8;

class Layout {
 public:
  Layout(MachineFunction& machine, const Frame& frame) : machine_(machine), blocks_(machine.blocks), frame_(frame) {}

  void run(int level) {
    if (level > 0) share_epilogues();
    stand_in_.resize(blocks_.size());
    std::iota(stand_in_.begin(), stand_in_.end(), 0);
    skip_empty_blocks();
    if (level > 0) share_equal_blocks();
    redirect_edges();
    level > 0 ? order_by_chains() : order_plainly();
    if (level >= 2) align_loops();
  }

 private:
  bool is_ordinary(uint32_t block) const {
    return block != 0 && !blocks_[block].address_label && !frame_.is_built_by(block);
  }

  /// All but the frequent returns jump to one epilogue.
  void share_epilogues() {
    if (frame_.epilogue_length() < 2) return;
    std::vector<uint32_t> returns;
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      const auto code = machine_.code(blocks_[index]);
      if (!code.empty() && code.back().opcode == Opcode::ret && frame_.covers(index)) returns.push_back(index);
    }
    if (returns.size() < 2) return;
    const uint32_t hottest = std::ranges::max(returns, {}, [&](uint32_t index) { return blocks_[index].frequency; });
    const uint32_t shared = blocks_.size();
    const uint32_t ret = machine_.instructions.size();
    machine_.instructions.push_back(machine_.code(blocks_[hottest]).back());
    blocks_.push_back({.instructions = {ret, ret + 1}, .dominator = hottest, .frequency = 0});
    for (const uint32_t index : returns) {
      MachineBlock& block = blocks_[index];
      if (index != hottest && block.frequency >= frequent_return) continue;
      const uint32_t edge = machine_.edges.size();
      machine_.edges.push_back({index, shared, block.frequency, {}});
      --block.instructions.end;
      block.edges = {edge, edge + 1};
      block.exit = MachineBlock::jumps;
      blocks_[shared].frequency += block.frequency;
    }
  }

  uint32_t find(uint32_t block) {
    while (stand_in_[block] != block) block = stand_in_[block] = stand_in_[stand_in_[block]];
    return block;
  }

  void skip_empty_blocks() {
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      const MachineBlock& block = blocks_[index];
      if (block.exit == MachineBlock::jumps && block.instructions.empty() && is_ordinary(index))
        stand_in_[index] = find(machine_.successor(block));
    }
  }

  /// Short blocks with the same instructions and the same successor.
  void share_equal_blocks() {
    absl::flat_hash_map<std::string, uint32_t> seen;
    for (uint32_t index = blocks_.size(); index-- > 0;) {
      const MachineBlock& block = blocks_[index];
      if (stand_in_[index] != index || block.exit > MachineBlock::jumps ||
          block.instructions.size() > longest_shared_block || !is_ordinary(index) || block.frequency >= 1) {
        continue;
      }
      std::string key;
      const auto add = [&](auto... fields) {
        (key.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
      };
      add(block.exit == MachineBlock::jumps ? find(machine_.successor(block)) : no_block, frame_.covers(index));
      for (const MachineInstruction& each : machine_.code(block)) {
        const bool has_own_text = !each.info().has(OpcodeInfo::own_effects) || each.opcode == Opcode::inline_assembly;
        add(each.registers, has_own_text ? each.immediate : 0, each.displacement, each.symbol, each.opcode, each.width,
            each.condition, each.anchor, each.scale);
      }
      const auto [first, is_new] = seen.try_emplace(std::move(key), index);
      if (is_new) continue;
      stand_in_[index] = first->second;
      blocks_[first->second].frequency += block.frequency;
    }
  }

  void redirect_edges() {
    // A block that a later stage made sorts right after the one that it came from.
    place_.resize(blocks_.size());
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      const MachineBlock& block = blocks_[index];
      const bool is_original = index == 0 || !block.incoming.empty() || block.dominator == no_block;
      place_[index] = is_original ? 2 * index : place_[block.dominator] | 1;
      if (stand_in_[index] == index) kept_.push_back(index);
    }
    for (Edge& edge : machine_.edges) edge.target = find(edge.target);
    for (MachineBlock& block : blocks_) {
      if (block.exit != MachineBlock::branches || machine_.successor(block, 0) != machine_.successor(block, 1))
        continue;
      block.exit = MachineBlock::jumps;
      machine_.edges[block.edges.begin].frequency = block.frequency;
      --block.edges.end;
    }
  }

  void order_plainly() {
    std::ranges::stable_sort(kept_, {}, [&](uint32_t block) { return place_[block]; });
    machine_.layout = kept_;
  }

  /// The edges that may fall through, the best first.
  std::vector<std::pair<float, uint32_t>> rank_edges() const {
    std::vector<uint32_t> last_before(blocks_.size());
    for (const uint32_t source : kept_) {
      for (const Edge& edge : blocks_[source].edges.in(machine_.edges)) {
        if (place_[source] < place_[edge.target] && !is_cold(source))
          last_before[edge.target] = std::max(last_before[edge.target], place_[source]);
      }
    }
    std::vector<std::pair<float, uint32_t>> ranked;
    for (const uint32_t source : kept_) {
      const MachineBlock& block = blocks_[source];
      if (block.exit > MachineBlock::branches) continue;
      for (uint32_t index = block.edges.begin; index < block.edges.end; ++index) {
        const Edge& edge = machine_.edges[index];
        const MachineBlock& target = blocks_[edge.target];
        float rank = edge.frequency * (block.exit == MachineBlock::jumps ? 1.1F : 1);
        if (target.is_header() && place_[source] >= place_[edge.target]) {
          // A loop that tests at its top is turned, so that an iteration takes one jump. Others end at their test.
          if (block.exit != MachineBlock::jumps || target.exit != MachineBlock::branches || !leaves_loop(edge.target))
            continue;
          rank = edge.frequency * 1.2F;
        } else if (place_[source] < last_before[edge.target] && edge.frequency < 0.7F * target.frequency) {
          rank /= 1024;  // The other ways to a join would have to stand far off, and jump back.
        }
        if (is_cold(source) == is_cold(edge.target)) ranked.emplace_back(-rank, index);
      }
    }
    std::ranges::sort(ranked);
    return ranked;
  }

  bool leaves_loop(uint32_t header) const {
    return std::ranges::any_of(blocks_[header].edges.in(machine_.edges), [&](const Edge& edge) {
      return edge.frequency < blocks_[header].frequency / 4 && !is_cold(edge.target) &&
             (place_[edge.target] >= 2 * blocks_[header].loop_end || blocks_[edge.target].loop != header);
    });
  }

  bool is_cold(uint32_t block) const { return cold_[block]; }

  /// A block is cold if each edge into it is rare for its source, or comes from a cold block.
  void find_cold_blocks() {
    cold_.assign(blocks_.size(), true);
    cold_[0] = false;
    std::vector<uint32_t> pending{0};
    while (!pending.empty()) {
      const MachineBlock& block = blocks_[pending.back()];
      pending.pop_back();
      for (const Edge& edge : block.edges.in(machine_.edges)) {
        const bool is_rare = edge.frequency * static_cast<float>(block.edges.size()) < 2 * cold_share * block.frequency;
        if (is_rare || !cold_[edge.target]) continue;
        cold_[edge.target] = false;
        pending.push_back(edge.target);
      }
    }
  }

  void order_by_chains() {
    find_cold_blocks();
    std::vector<uint32_t> next(blocks_.size(), no_block);
    std::vector<uint32_t> previous(blocks_.size(), no_block);
    std::vector<uint32_t> other_end(blocks_.size());
    std::iota(other_end.begin(), other_end.end(), 0);
    for (const auto& [rank, index] : rank_edges()) {
      const Edge& edge = machine_.edges[index];
      if (next[edge.source] != no_block || previous[edge.target] != no_block || other_end[edge.source] == edge.target)
        continue;
      next[edge.source] = edge.target;
      previous[edge.target] = edge.source;
      const uint32_t head = other_end[edge.source];
      const uint32_t tail = other_end[edge.target];
      other_end[head] = tail;
      other_end[tail] = head;
    }
    std::vector<std::tuple<bool, uint32_t, uint32_t>> chains;
    for (const uint32_t head : kept_) {
      if (previous[head] == no_block) chains.emplace_back(is_cold(head), place_[head], head);
    }
    std::ranges::sort(chains);
    for (const auto& [cold, place, head] : chains) {
      for (uint32_t block = head; block != no_block; block = next[block]) machine_.layout.push_back(block);
    }
  }

  /// The block at which a frequent backward jump lands.
  void align_loops() {
    if (machine_.source->has(Attributes::optimize_size)) return;
    std::vector<uint32_t> position(blocks_.size());
    for (uint32_t i = 0; i < machine_.layout.size(); ++i) position[machine_.layout[i]] = i;
    for (const uint32_t source : kept_) {
      for (const Edge& edge : blocks_[source].edges.in(machine_.edges)) {
        MachineBlock& target = blocks_[edge.target];
        const bool repeats =
            position[edge.target] <= position[source] && target.loop != no_block && !is_cold(edge.target);
        if (repeats && edge.frequency >= 2 && edge.frequency > 0.5F * blocks_[target.loop].frequency)
          target.aligned = true;
      }
    }
  }

  MachineFunction& machine_;
  std::vector<MachineBlock>& blocks_;
  const Frame& frame_;
  std::vector<uint32_t> stand_in_;
  std::vector<uint32_t> place_;
  std::vector<uint32_t> kept_;
  std::vector<bool> cold_;
};

}  // namespace

void lay_out_blocks(MachineFunction& machine, const Frame& frame, int level) { Layout(machine, frame).run(level); }

}  // namespace lightir::x86
