#pragma once

#include <gtest/gtest.h>

#include "CodeGen.hpp"
#include "tests/harness/process.hpp"

/// A module under construction, whose builder starts in `main`.
class BuiltModule : public testing::Test {
 protected:
  Function* start_function(const std::string& name, Type* result, const std::vector<Type*>& parameters = {}) {
    function = Function::create(FunctionType::get(result, parameters), name, &module);
    builder.set_insert_point(block("entry"));
    return function;
  }
  Function* declare(const std::string& name, Type* result, const std::vector<Type*>& parameters,
                    bool variadic = false) {
    return Function::create(FunctionType::get(result, parameters, variadic), name, &module);
  }
  BasicBlock* block(const std::string& name) { return BasicBlock::create(&module, name, function); }
  ConstantInt* number(int value) { return ConstantInt::get(value, &module); }

  /// The printed text under lli, and the module itself compiled at each level, must all behave so.
  void expect_runs(int status, const std::string& output = "") {
    const harness::Scratch scratch;
    const auto expect_result = [&](const harness::Command& command) {
      const harness::Result result = harness::run(command);
      EXPECT_EQ(result.status, status) << harness::join_words(command) << "\n" << result.errors << module.print();
      EXPECT_EQ(result.output, output) << harness::join_words(command);
    };
    const std::string text = module.print();
    expect_result(harness::lli(scratch.write("module.ll", text)));
    Options options;
    options.verify_each = true;
    for (options.level = 0; options.level <= 3; ++options.level) {
      const std::string assembly = scratch.write("module.s", compile(module, Output::assembly, options).joined());
      harness::must_run({"cc", assembly, harness::runtime_archive(), "-o", scratch.path("program")});
      expect_result({scratch.path("program")});
    }
    EXPECT_EQ(module.print(), text);
  }

  Module module;
  IRBuilder builder{nullptr, &module};
  Type* int8 = module.get_int8_type();
  Type* int32 = module.get_int32_type();
  Function* function = nullptr;
  Function* main = start_function("main", int32);
};
