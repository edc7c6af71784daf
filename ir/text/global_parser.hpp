#pragma once

#include <vector>

#include "ir/support/scheduler.hpp"
#include "ir/text/outline.hpp"
#include "ir/text/parser.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::text {

/// Reads the top level of a module into its scope. The names in the scope live as long as this parser.
class GlobalParser : Parser {
 public:
  using Parser::Parser;

  /// Reports errors to the scope's diagnostics, and throws them where there are too many to go on.
  void read(const Outline& outline, const Scheduler& scheduler);

 private:
  /// What stands before a global's type.
  struct Prefix {
    Linkage linkage = Linkage::external;
    Visibility visibility = Visibility::default_;
    ThreadLocal thread_local_mode = ThreadLocal::no;
    bool is_declaration = false;
    bool dso_local = false;
    bool unnamed_address = false;
    bool externally_initialized = false;
  };
  /// The part of a variable or an alias after its type, which may name any global.
  struct Remainder {
    GlobalValue* global;
    Name name;
    Location start, end;
    bool has_contents;
  };

  template <typename Items, typename Read>
  void read_each(Items& items, Read read_one) {
    size_t failures = 0;
    for (auto& item : items) {
      if (scope_.diagnostics.attempt([&] { read_one(item); })) continue;
      has_given_up_ = scope_.diagnostics.is_full_before(location()) || ++failures == limits::failures;
      if (has_given_up_) return;
    }
  }

  // global_parser.cpp
  void expect_end(Location end);
  void read_types(const std::vector<Entity>& types);
  void read_attribute_group(const Entity& entity);
  Prefix read_prefix();
  void install(GlobalValue& global, const Name& name, const Prefix& prefix);
  [[noreturn]] void fail_redefinition(const Name& name, const GlobalValue& earlier) const;
  void read_variable_header(const Entity& entity, const Name& name);
  void read_function_header(const Entity& entity);
  void read_function_suffix(Function& function, const Name& name, const Entity& entity);
  bool accept_placement(GlobalValue& global, const Name& name);
  uint32_t read_attachment();
  void drop_special_globals();
  void drop_default_optnone();

  // parse_initializers.cpp
  void find_block_addresses();
  void read_remainders(const Scheduler& scheduler);
  void read_table(Remainder& remainder, const Scheduler& scheduler);
  void read_remainder(const Remainder& remainder);

  std::vector<Remainder> remainders_;
  bool has_given_up_ = false;
};

}  // namespace lightir::text
