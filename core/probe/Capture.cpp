#include "probe/Capture.h"

#include "probe/Pci.h"

#include <fmt/format.h>

namespace weft::probe {

Capture::Capture(std::span<const std::string_view> lines) {
    constexpr std::string_view sectionMark = "@weft ";
    for (const std::string_view line : lines) {
        if (!line.starts_with(sectionMark)) {
            if (!m_sections.empty() && !trim(line).empty())
                m_sections.back().lines.push_back(line);
            continue;
        }
        const std::string_view heading = trim(line.substr(sectionMark.size()));
        const std::string_view name = heading.substr(0, heading.find(' '));
        const std::string_view argument = trim(heading.substr(name.size()));
        if (name == "status" && !m_sections.empty())
            m_sections.back().status = parseNumber(argument).value_or(1);
        else
            m_sections.push_back({.name = name, .argument = argument});
    }
}

const Section* Capture::attempt(std::string_view name, std::string_view argument) const {
    for (auto found = m_sections.rbegin(); found != m_sections.rend(); ++found)
        if (found->name == name && found->argument == argument)
            return &*found;
    return nullptr;
}

const Section* Capture::section(std::string_view name, std::string_view argument) const {
    const Section* found = attempt(name, argument);
    return found && found->status == 0 ? found : nullptr;
}

std::span<const std::string_view> Capture::lines(std::string_view name, std::string_view argument) const {
    const Section* found = section(name, argument);
    return found ? std::span(found->lines) : std::span<const std::string_view>();
}

std::string Capture::whyMissing(std::string_view name, std::string_view tool) const {
    constexpr int killed = 128 + 9;
    const auto found = std::ranges::find(m_sections.rbegin(), m_sections.rend(), name, &Section::name);
    if (found == m_sections.rend())
        return fmt::format("`{}` is not installed", tool);
    if (found->status == killed)
        return fmt::format("`{}` did not finish in time", tool);
    if (found->status == 0)
        return fmt::format("`{}` did not show it", tool);
    return fmt::format("`{}` failed with status {}{}", tool, found->status,
                       found->lines.empty() ? "" : ": " + printable(trim(found->lines.front()).substr(0, 200)));
}

FileSet Capture::files(std::string_view name) const {
    FileSet files;
    for (std::string_view line : lines(name)) {
        // Only the first folder of a relative path, a PCI address, can hold a colon.
        const bool relative = line.starts_with("./");
        line.remove_prefix(relative ? 2 : 0);
        const std::size_t colon = line.find(':', relative ? line.find('/') : 0);
        if (colon != std::string_view::npos)
            files[line.substr(0, colon)].push_back(line.substr(colon + 1));
    }
    return files;
}

std::map<std::string_view, std::string_view, std::less<>> Capture::links(std::string_view name) const {
    constexpr std::string_view arrow = " -> ";
    std::map<std::string_view, std::string_view, std::less<>> links;
    for (const std::string_view line : lines(name)) {
        const std::size_t start = line.find(" /");
        if (start == std::string_view::npos)
            continue;
        const std::string_view entry = trim(line.substr(start));
        const std::size_t end = entry.find(arrow);
        links[entry.substr(0, end)] = end == std::string_view::npos ? "" : entry.substr(end + arrow.size());
    }
    return links;
}

std::optional<std::string> textOf(const FileSet& files, std::string_view path) {
    const auto found = files.find(path);
    if (found == files.end() || trim(found->second.front()).empty())
        return std::nullopt;
    return std::string(trim(found->second.front()));
}

std::optional<int> numberOf(const FileSet& files, std::string_view path) {
    const std::string text = textOf(files, path).value_or("");
    return text.starts_with("0x") ? parseNumber(std::string_view(text).substr(2), 16) : parseNumber(text);
}

FileSet filesBelow(const FileSet& files, std::string_view folder) {
    FileSet below;
    for (auto file = files.lower_bound(folder); file != files.end() && file->first.starts_with(folder); ++file)
        below.emplace_hint(below.end(), file->first.substr(folder.size()), file->second);
    return below;
}

Names foldersOf(const FileSet& files) {
    Names folders;
    for (const auto& [path, lines] : files) {
        const std::string_view folder = path.substr(0, path.find('/'));
        if (folder.size() < path.size() && (folders.empty() || folders.back() != folder))
            folders.emplace_back(folder);
    }
    sortUnique(folders);
    return folders;
}

std::optional<std::string_view> wordAfter(std::span<const std::string_view> words, std::string_view key) {
    for (std::size_t i = 0; i + 1 < words.size(); ++i)
        if (words[i] == key)
            return words[i + 1];
    return std::nullopt;
}

std::optional<std::string> pciOwner(std::string_view path) {
    const auto components = split(path, '/');
    for (auto component = components.rbegin(); component != components.rend(); ++component) {
        if (component->starts_with("usb"))
            return std::nullopt; // the function above it is only its controller
        if (auto address = pciAddressOf(*component))
            return address;
    }
    return std::nullopt;
}

} // namespace weft::probe
