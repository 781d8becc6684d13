#pragma once

#include "model/Cluster.h"

#include <map>

namespace weft::probe {

using Lines = std::vector<std::string_view>;
// What one grep printed: each file's lines, by its path without a leading "./".
using FileSet = std::map<std::string_view, Lines, std::less<>>;

struct Section {
    std::string_view name;
    std::string_view argument;
    Lines lines;
    int status = 0; // of the tool that printed it
};

// One run of the script, cut into sections. It points into the text that it was made from.
class Capture {
public:
    explicit Capture(std::span<const std::string_view> lines);

    const std::vector<Section>& sections() const { return m_sections; }
    // The last one of that name, if its tool succeeded.
    const Section* section(std::string_view name, std::string_view argument = {}) const;
    // The same, whatever its tool's status.
    const Section* attempt(std::string_view name, std::string_view argument = {}) const;
    std::span<const std::string_view> lines(std::string_view name, std::string_view argument = {}) const;
    // Why `tool`, which prints that section, showed nothing.
    std::string whyMissing(std::string_view name, std::string_view tool) const;
    FileSet files(std::string_view name) const;
    // The symbolic links of an `ls -l`, with their targets. Other entries have an empty target.
    std::map<std::string_view, std::string_view, std::less<>> links(std::string_view name) const;
    bool exists(std::string_view path) const { return contains(lines("present"), path); }

private:
    std::vector<Section> m_sections;
};

// The first line of a file, trimmed, unless that is empty.
std::optional<std::string> textOf(const FileSet& files, std::string_view path);
// Decimal, or hexadecimal after "0x".
std::optional<int> numberOf(const FileSet& files, std::string_view path);
// The files below `folder`, which ends in a slash, by the rest of their paths.
FileSet filesBelow(const FileSet& files, std::string_view folder);
// The first components of the paths, in natural order.
Names foldersOf(const FileSet& files);

std::optional<std::string_view> wordAfter(std::span<const std::string_view> words, std::string_view key);
// The PCI function that a path in /sys/devices leads through last.
std::optional<std::string> pciOwner(std::string_view path);

} // namespace weft::probe
