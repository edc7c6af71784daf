// The metadata that lightc reads. Index 0 of each table stands for none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lightir {

/// A node of the type-based alias tree. A scalar type has its parent as its one member, and a root has none.
struct AliasType {
  struct Member {
    uint32_t type;
    uint64_t offset;
  };
  std::vector<Member> members;  // By rising offset.
};

/// A `!tbaa` tag: an access of type `access` at `offset` in an object of type `base`. Both index Module::alias_types.
struct AliasTag {
  uint32_t base = 0;
  uint32_t access = 0;
  uint64_t offset = 0;
};

struct DebugPosition {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

struct DebugFile {
  std::string directory;
  std::string name;

  std::string path() const { return directory.empty() || name[0] == '/' ? name : directory + '/' + name; }
};

struct DebugInfo {
  std::vector<DebugPosition> positions{DebugPosition{}};
  std::vector<DebugFile> files{DebugFile{}};

  bool empty() const { return files.size() == 1; }
};

}  // namespace lightir
