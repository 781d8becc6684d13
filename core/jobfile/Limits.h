#pragma once

#include "base/Error.h"
#include "base/Files.h"

namespace weft::jobfile {

// Past these a file is refused.
constexpr std::size_t largestFile = 4 * mebibyte;
constexpr int deepestNesting = 100;
constexpr std::size_t mostYamlNodes = 1'000'000; // with every alias expanded
constexpr std::size_t mostCommands = 200'000;    // evaluated, so a loop's count many times
constexpr std::size_t mostExpandedBytes = 32 * mebibyte;
constexpr std::size_t largestValue = 2 * largestFile;

// Past these the result is unknown, or the rest is listed as not understood.
constexpr std::size_t mostLoopTurns = 1024;
constexpr std::size_t mostFilesFollowed = 64;
constexpr std::size_t mostLaunches = 32;
constexpr std::size_t mostInvocations = 64; // of one job
constexpr std::size_t mostIssues = 256;     // of one script

// Ends the reading of a file from any depth. It never leaves this folder.
struct Refusal {
    Error error;
};

} // namespace weft::jobfile
