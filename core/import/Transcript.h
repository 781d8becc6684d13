#pragma once

#include "base/Error.h"
#include "import/CommandLine.h"

#include <memory>

namespace weft::paste {

constexpr std::size_t mostLines = 2'000'000;

struct Line {
    std::string_view text; // never blank
    int number = 0;
    bool unfinished = false;    // the text ends here without a line break, so it may have been cut
    bool followsRemark = false; // which may also have been a root prompt, with a command that Weft does not know
};

// What one machine printed in answer to one prompt, or before the first.
struct Block {
    std::string file;
    int line = 1;
    std::string host;         // empty when the text does not say
    bool hostIsLabel = false; // it comes from pdsh or clush, and so is meant as a node of its own
    std::string_view typed;
    std::shared_ptr<const CommandLine> command; // never null
    std::vector<Line> lines;
    bool elided = false; // someone put "..." for part of it
    bool closed = false; // another prompt follows, so the command had finished
};

// The blocks point into `text`, which has been through cleanPaste.
Result<std::vector<Block>> splitTranscript(std::string_view text, const std::string& file);

} // namespace weft::paste
