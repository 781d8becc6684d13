#include "logs/Folder.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::logs {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostFiles = 100'000;
constexpr std::string_view ofOutput[] = {".log", ".out", ".err", ".stdout", ".stderr"};
constexpr std::string_view ofOtherThings[] = {
    ".sh",          ".sbatch", ".slurm", ".py",  ".pyc",  ".yaml", ".yml", ".toml",  ".md",       ".html",
    ".xml",         ".svg",    ".png",   ".jpg", ".jpeg", ".gif",  ".pdf", ".pt",    ".pth",      ".ckpt",
    ".safetensors", ".distcp", ".bin",   ".npy", ".npz",  ".pkl",  ".so",  ".wandb", ".nsys-rep", ".sqlite"};

bool isHidden(const fs::path& path) {
    return std::ranges::any_of(path, [](const fs::path& part) { return part.string().starts_with('.'); });
}

bool leadsInto(const fs::path& link, const fs::path& folder) {
    std::error_code ignored;
    const fs::path inside = fs::canonical(link, ignored).lexically_relative(fs::canonical(folder, ignored));
    return !inside.empty() && *inside.begin() != "..";
}

// Nothing for a file to read, or a folder to enter.
std::optional<SkippedFile> whySkipped(const fs::directory_entry& entry, const fs::path& folder) {
    std::error_code ignored;
    const std::string name = entry.path().string();
    const std::string extension = lower(entry.path().extension().string());
    if (entry.is_directory(ignored) && !entry.is_symlink(ignored))
        return entry.path().filename() == ".git" ? std::optional(SkippedFile{name, "hidden", false}) : std::nullopt;
    if (isHidden(entry.path().lexically_relative(folder)) && !contains(ofOutput, extension))
        return SkippedFile{name, "hidden", false};
    if (contains(ofOtherThings, extension) || hasText(baseName(name), ".tfevents."))
        return SkippedFile{name, "by its name a script, a manifest, a picture or a model's data", false};
    if (entry.is_regular_file(ignored))
        return std::nullopt;
    if (!entry.is_directory(ignored))
        return SkippedFile{name, "not a plain file, or a link to nothing"};
    if (leadsInto(entry.path(), folder))
        return SkippedFile{name, "a link to a folder that is read under its own name", false};
    return SkippedFile{name, "a link to another folder, which Weft does not follow; give that folder too"};
}

} // namespace

Result<FolderFiles> filesIn(const std::string& folder) {
    FolderFiles files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::recursive_directory_iterator();
         entry.increment(error)) {
        std::error_code ignored;
        if (auto skipped = whySkipped(*entry, folder)) {
            files.skipped.push_back(std::move(*skipped));
            entry.disable_recursion_pending();
        } else if (!entry->is_directory(ignored)) {
            files.toRead.push_back(entry->path().string());
        }
        if (files.toRead.size() + files.skipped.size() > mostFiles)
            return fail(fmt::format("holds more than {} files", mostFiles), folder);
    }
    if (error)
        return fail("cannot read: " + error.message(), folder);
    sortUnique(files.toRead);
    std::ranges::sort(files.skipped, naturalLess, &SkippedFile::name);
    return files;
}

} // namespace weft::logs
