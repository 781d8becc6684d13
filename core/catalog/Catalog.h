#pragma once

#include "base/Text.h"
#include "model/Version.h"

#include <cstdint>
#include <span>

namespace weft {

struct Variable {
    enum class Type : std::uint8_t { Bool, Int, Enum, List, Path, String };

    std::string name;    // a family ends in *
    std::string library; // who reads it: "NCCL", "RCCL", "UCX", "PyTorch", "aws-ofi-nccl" and so on
    Type type = Type::String;
    std::string defaultValue;          // empty when unset or not established; "auto" when computed at run time
    Names words;                       // the allowed words
    std::optional<std::int64_t> least; // the numbers that make sense, which NCCL does not enforce
    std::optional<std::int64_t> most;
    std::string firstVersion; // "2.21.5", "rocm-6.3", or for UCX "1.22"; empty when always or not established
    std::string lastVersion;  // empty while it is still read
    bool documented = false;
    std::string note;
};

// Those of NCCL, RCCL, their plugins, UCX and the libraries of Libraries.h, by name.
std::span<const Variable> catalog();
// By its name, or else by its family.
const Variable* findVariable(std::string_view name);
// Whether the ranks read it, unlike the names that only an image or a script uses.
bool isReadByRanks(std::string_view name);
// Whether it is a setting of NVSHMEM, Mooncake, NIXL or Gloo, or a server's own address.
bool isOfOtherLibrary(std::string_view name);
// The known name that was probably meant.
std::optional<std::string> didYouMean(std::string_view name);

std::string_view nameOf(Variable::Type type);

} // namespace weft
