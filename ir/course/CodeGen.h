#include "CodeGen.hpp"
