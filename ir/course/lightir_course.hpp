// What each of the course's headers gives: the whole library, unqualified, and the standard headers that programs for
// the course lean on. The CMake target lightir::course puts this folder on the include path.
#pragma once

#include <cassert>
#include <cstdint>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ir/core/ir_builder.hpp"
#include "ir/text/printer.hpp"

using namespace lightir;
