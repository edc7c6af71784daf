#pragma once

#include <string>
#include <vector>

namespace lightir {

/// Output in parts, which follow each other.
using Pieces = std::vector<std::string>;

/// `name` is for the Error that a failure throws.
void write_pieces(int descriptor, const Pieces& pieces, const std::string& name);

/// Writes under a temporary name and renames, so that a failure or an interrupt leaves what was there before.
/// "-" is standard output; that, a device and a pipe are written in place.
void write_file(const std::string& path, const Pieces& contents, bool executable = false);

}  // namespace lightir
