// Pictures of control flow, in which each loop is a box round its blocks.
#pragma once

#include <string>

#include "ir/core/module.hpp"

namespace lightir::explain {

/// For Graphviz: each defined function, with its instructions. It names the values that have no name.
std::string flow_graph_as_dot(Module& module);

/// Blocks only, in one column. They must have names.
std::string flow_graph_as_svg(const Function& function);

}  // namespace lightir::explain
