#include "model/Version.h"
#include "probe/Readers.h"

namespace weft::probe {
namespace {

std::string_view libraryNameOf(std::string_view file) {
    constexpr std::pair<std::string_view, std::string_view> prefixes[] = {
        {"libnccl.", "nccl"}, {"nvidia_nccl_", "nccl"}, {"librccl.", "rccl"},
        {"libucp.", "ucx"},   {"libibverbs.", "verbs"}, {"libfabric.", "libfabric"}};
    for (const auto& [prefix, name] : prefixes)
        if (file.starts_with(prefix))
            return name;
    return "plugin";
}

// From libnccl.so.2.21.5 or nvidia_nccl_cu12-2.21.5.dist-info.
std::optional<std::string> ncclVersionIn(std::string_view file) {
    const std::size_t start = file.find(file.starts_with("lib") ? ".so." : "-");
    if (start == std::string_view::npos)
        return std::nullopt;
    const auto parts = split(file.substr(start + (file[start] == '-' ? 1 : 4)), '.');
    return parts.size() < 3 ? std::nullopt : std::optional(join({parts.begin(), parts.begin() + 3}, "."));
}

// RCCL's file name carries ROCm's version, so its own comes from its header.
std::optional<std::string> rcclVersion(const Capture& capture) {
    for (const std::string_view line : capture.lines("rccl-header"))
        if (const auto version = Version::parse(splitWords(line).back()))
            return version->text();
    return std::nullopt;
}

// "# Library version: 1.16.0", "# Version 1.13.1", "# UCT version=1.10.0 revision ...", or a package's version.
std::optional<std::string> ucxVersion(const Capture& capture) {
    for (const std::string_view line : capture.lines("ucx"))
        for (const std::string_view key : {"version: ", "version=", "Version "})
            if (const std::size_t at = line.find(key); at != std::string_view::npos) {
                const std::string_view rest = trim(line.substr(at + key.size()));
                const std::string number(rest.substr(0, rest.find_first_not_of("0123456789.")));
                return number.empty() ? std::nullopt : std::optional(number);
            }
    return std::nullopt;
}

// The one whose `ucx_info` answered may not be the first that the loader finds.
void readUcx(const Capture& capture, std::vector<LibraryFile>& libraries) {
    const auto version = ucxVersion(capture);
    const auto paths = capture.lines("ucx-library");
    if (!version && paths.empty())
        return;
    auto ucx = std::ranges::find(libraries, "ucx", &LibraryFile::name);
    if (ucx == libraries.end())
        ucx = libraries.insert(ucx, {.name = "ucx"});
    ucx->version = version;
    if (!paths.empty())
        ucx->path = paths.front();
}

void readLibraries(const Capture& capture, Node& node) {
    auto links = capture.links("library-links");
    std::vector<LibraryFile>& libraries = node.libraries.emplace();
    for (const std::string_view path : capture.lines("libraries")) {
        LibraryFile library{.name = std::string(libraryNameOf(baseName(path))), .path = std::string(path)};
        const bool isFirst = !node.library(library.name);
        if (library.name == "nccl")
            library.version = ncclVersionIn(baseName(links[path].empty() ? path : links[path]));
        else if (library.name == "rccl" && path.starts_with("/opt/rocm"))
            library.version = rcclVersion(capture);
        // The loader takes the first. Other versions of NCCL, and other plugins, are still worth knowing.
        const auto isAlike = [&](const LibraryFile& other) {
            return other.name == library.name &&
                   (library.name == "plugin" ? other.path == library.path : other.version == library.version);
        };
        if (isFirst ||
            ((library.name == "nccl" || library.name == "plugin") && std::ranges::none_of(libraries, isAlike)))
            libraries.push_back(std::move(library));
    }
    readUcx(capture, libraries);
    if (const auto version = textOf(capture.files("system"), "/opt/rocm/.info/version"))
        libraries.push_back({.name = "rocm", .path = "/opt/rocm", .version = version->substr(0, version->find('-'))});
}

} // namespace

void readSoftware(const Capture& capture, Node& node) {
    readLibraries(capture, node);
    node.configFiles.emplace();
    for (const Section& section : capture.sections()) {
        if (section.name != "config" || std::ranges::count(*node.configFiles, section.argument, &ConfigFile::path) > 0)
            continue;
        ConfigFile& file = node.configFiles->emplace_back(ConfigFile{.path = std::string(section.argument)});
        for (const std::string_view line : section.lines)
            if (const std::string_view fenced = trim(line); fenced.size() >= 2 && fenced.starts_with('|'))
                file.text.append(fenced.substr(1, fenced.size() - 2)).push_back('\n');
    }
}

} // namespace weft::probe
