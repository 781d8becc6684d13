#pragma once

#include "base/Text.h"

#include <cstdint>

namespace weft {

// `all`, `a,b` or `^a,b`, as UCX parses its lists: empty entries are dropped, and blanks are part of a name.
struct UcxList {
    enum class Mode : std::uint8_t { All, Only, Except };

    Mode mode = Mode::All;
    Names names;
    bool isMalformed = false; // `all` leads other names

    // Null for a variable that is unset.
    static UcxList parse(const std::string* text);
    // As releases before 1.21 read a list of devices: `^` is part of a name, and `all` may stand anywhere.
    static UcxList parsePlain(const std::string* text);
    // Turns `mlx5_[0-3]:1` into four names.
    void expandRanges();

    bool admits(bool isNamed) const { return mode == Mode::All || isNamed == (mode == Mode::Only); }
};

} // namespace weft
