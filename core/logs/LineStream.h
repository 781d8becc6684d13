#pragma once

#include "base/Error.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace weft::logs {

struct Source {
    std::string name;                        // a path, or "-" for standard input
    std::shared_ptr<const std::string> text; // when there is one, it is read instead, and `name` only names it

    std::string title() const { return name == "-" && !text ? "standard input" : name; }
};

// Gets a line without its LF, its number, and whether its end was seen. A line of more than a mebibyte comes in pieces
// under one number. Returns whether to go on.
using LineSink = std::function<bool(std::string_view line, int number, bool isEnded)>;

enum class Ending : std::uint8_t { Whole, CutShort, Stopped, NotText, OtherEncoding };

// Gets the first block, before any line.
using HeadSink = std::function<void(std::string_view head)>;

// Holds one block in memory at a time, unpacking gzip and UTF-16.
Result<Ending> streamLines(const Source& source, const LineSink& sink, const HeadSink& onHead = {});

} // namespace weft::logs
