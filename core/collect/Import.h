#pragma once

#include "base/Error.h"
#include "base/Files.h"
#include "model/Cluster.h"

namespace weft {

constexpr std::size_t largestPaste = 64 * mebibyte;

// A terminal transcript, a tool's bare output, topology XML, kubectl's JSON or the probe's output.
struct Paste {
    std::string file; // names the text in messages; node-NAME.txt describes node NAME
    std::string text;
    std::optional<std::string> node; // the node it describes, when the user has said so
};

// A stretch of a paste, and what became of it.
struct ImportNote {
    std::string file;
    int line = 0;
    std::string node;     // empty when it is about no one node
    std::string what;     // the tool, or the start of what was skipped
    std::string detail;   // "8 devices", or why it was skipped
    bool damaged = false; // then it is among the skipped, and `detail` says what could still be used
};

struct Imported {
    Cluster cluster;
    Names nodes; // those that the pastes added or changed
    std::vector<ImportNote> understood;
    std::vector<ImportNote> skipped;
    // Nodes of the base that did not answer in a snapshot among the pastes. `cluster` has them as they were.
    std::vector<UnreachableNode> silent;
};

// Adds what the pastes show to `base`, which may be empty. Without `seenIn` the place is inferred, if it can be.
// A paste that is binary, too large or broken is an error, and so is understanding nothing at all.
Result<Imported> importPastes(const std::vector<Paste>& pastes, Cluster base = {}, std::optional<Place> seenIn = {});

// Reads a file, or standard input for "-".
Result<Paste> loadPaste(const std::string& path);

// What was understood and skipped, and which commands would fill the gaps, as plain lines.
std::string importSummary(const Imported& imported);

// The commands worth running on a node for a paste, one to a line.
std::string_view pasteCommands();

} // namespace weft
