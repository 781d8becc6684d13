#pragma once

#include "base/Error.h"
#include "base/Text.h"

#include <cstdint>
#include <functional>
#include <map>

namespace weft::learn {

struct LabRecord {
    bool started = false;
    bool passed = false;
    std::uint32_t attempts = 0;
    std::uint32_t hints = 0; // shown so far
    // The rest count until the first pass.
    bool sawSolution = false;
    bool sawFindings = false; // before naming the cause
    std::uint32_t wrongCauses = 0;
    bool isClean = false; // it passed with no help and no wrong cause

    std::uint32_t hintsCounted() const { return hints + (sawFindings ? 1 : 0); }
    bool operator==(const LabRecord&) const = default;
};

struct DrillRecord {
    std::uint32_t asked = 0;
    std::uint32_t right = 0;
    bool operator==(const DrillRecord&) const = default;
};

struct Progress {
    std::map<std::string, LabRecord> labs;     // by id
    std::map<std::string, DrillRecord> drills; // by topic
    Names lessonsRead;

    LabRecord of(const std::string& lab) const;
    bool operator==(const Progress&) const = default;
};

// In $XDG_STATE_HOME, or else ~/.local/state. Empty when there is no home.
std::string progressPath();

// A file that is missing is a fresh start. One that is damaged, or from a later release, is an error.
Result<Progress> loadProgress(const std::string& path);

// Reads, changes and writes under a lock, so that a terminal and a window lose nothing of each other's.
// A file that cannot be read is left as it is, and so are keys that this release does not know.
Result<Progress> updateProgress(const std::string& path, const std::function<void(Progress&)>& change);

// Starts afresh by renaming the file. Returns its new name, or nothing if there was no file.
Result<std::string> setProgressAside(const std::string& path);

} // namespace weft::learn
