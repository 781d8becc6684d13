#include "repository/Sorting.h"

#include "base/YamlFile.h"
#include "catalog/Catalog.h"
#include "catalog/Programs.h"
#include "jobfile/Formats.h"
#include "repository/Project.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace weft {
namespace {

namespace fs = std::filesystem;
using jobfile::hasAnyOf;
using jobfile::isOneOf;

constexpr std::size_t mostBytesSearched = 64 * mebibyte;

enum class Genre : std::uint8_t { Job, Template, Program, Document, Other };

constexpr std::pair<Genre, std::string_view> genresByExtension[] = {
    {Genre::Job, "sh bash sbatch slurm sub pbs lsf env conf yaml yml json dockerfile containerfile"},
    {Genre::Template, "j2 jinja jinja2 tpl tmpl tftpl gotmpl mustache"},
    {Genre::Program, "py pyi pyx ipynb c cc cpp cxx cu cuh h hh hpp hip go rs java scala kt js jsx ts tsx rb pl lua jl "
                     "r cs swift proto"},
    {Genre::Document, "md mdx rst adoc txt html htm tex svg po log out err csv tsv jsonl sarif patch diff orig rej"},
};

std::string extensionOf(const std::string& name) {
    const std::string base = lower(baseName(name));
    return hasText(base, ".") ? base.substr(base.rfind('.') + 1) : "";
}

Genre genreOf(const std::string& name) {
    const std::string base = lower(baseName(name));
    const std::string extension = extensionOf(name);
    if (base == projectFileName || base.ends_with('~') || isOneOf(base, "readme changelog news"))
        return Genre::Document;
    for (const auto& [genre, extensions] : genresByExtension)
        if (!extension.empty() && isOneOf(extension, extensions))
            return genre;
    return extension.ends_with("template")              ? Genre::Template
           : hasAnyOf(base, "dockerfile containerfile") ? Genre::Job
                                                        : Genre::Other;
}

bool foundIn(std::string_view text, const RE2& pattern) {
    return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

bool startsAsShellScript(std::string_view text) {
    static const RE2 start(R"(^(?:\xef\xbb\xbf)?#![^\n]*\b(?:ba|z|k|da)?sh\b)", RE2::Latin1);
    return foundIn(text.substr(0, 200), start);
}

// A snapshot or a plan.
bool isWeftsRecord(std::string_view text) {
    static const RE2 mark(R"((?m)(?:^|")format"?: ?"?weft-[a-z])", RE2::Latin1);
    return foundIn(text.substr(0, blockSize), mark);
}

bool isHelmTemplate(const std::string& name, std::string_view text) {
    std::error_code ignored;
    if (!hasText(text, "{{"))
        return false;
    for (fs::path folder = fs::absolute(name, ignored); folder.has_relative_path(); folder = folder.parent_path())
        if (folder.filename() == "templates" && fs::exists(folder.parent_path() / "Chart.yaml", ignored))
            return true;
    return false;
}

// A program also names variables to read them, to test them, and to give advice.
bool programSets(std::string_view text, const jobfile::Mention& mention) {
    static const RE2 assigned(R"((?:["'`(,]\s*|export |-[xe] |env |\n\s*)$)", RE2::Latin1);
    static const RE2 called(R"((?i)(?:set_?(?:default|env\w*|var)|putenv)\(\s*["']$|name\\?["']?\s*[:=]\s*\\?["']$)",
                            RE2::Latin1);
    static const RE2 indexed(R"(^\\?["'](?:\]\s*=[^=]|:\s*[^\s]))", RE2::Latin1);
    const std::size_t start = mention.offset - std::min<std::size_t>(mention.offset, 60);
    const std::string_view before = text.substr(start, mention.offset - start);
    if (before.substr(before.rfind('\n') + 1).find("// ") != std::string_view::npos)
        return false;
    return mention.isAssigned
               ? foundIn(before, assigned)
               : foundIn(before, called) || foundIn(text.substr(mention.offset + mention.name.size(), 20), indexed);
}

std::vector<Input> settingsIn(const Source& source, Genre genre) {
    constexpr std::size_t mostListed = 256;
    std::vector<Input> settings;
    for (const jobfile::Mention& mention : jobfile::mentionsIn(source.text()))
        if (!mention.isInRemark && !mention.isRead && settings.size() < mostListed &&
            (genre != Genre::Program || programSets(source.text(), mention)))
            settings.push_back({Input::Fate::NotUnderstood, source.span(mention.offset, mention.name.size()),
                                std::string(mention.name)});
    return settings;
}

// What shows that a file was meant as a job, though no reader may take it.
std::optional<Input> markOfJob(const Source& source, bool isScript) {
    static const RE2 directive(R"((?m)^(#SBATCH) )", RE2::Latin1);
    static const RE2 launcher(R"((?m)^[^#\n]*\b(torchrun|mpirun|mpiexec|srun) )", RE2::Latin1);
    static const RE2 gpus(R"((?m)^[^#\n]*\b(\w+\.com/gpu)["']?\s*:)", RE2::Latin1);
    const std::string& text = source.text();
    re2::StringPiece mark;
    if (!RE2::PartialMatch(text, directive, &mark) && !(isScript && RE2::PartialMatch(text, launcher, &mark)) &&
        !(hasText(text, "apiVersion") && RE2::PartialMatch(text, gpus, &mark)))
        return std::nullopt;
    return Input{Input::Fate::NotUnderstood, source.span(std::string_view(mark.data(), mark.size())), "a job"};
}

// Of a file whose name does not say.
bool readsAsJob(const Source& source, Genre genre, bool hasSettings) {
    static const RE2 shellLine(R"((?m)^(?:#SBATCH |export \w+=))", RE2::Latin1);
    if (genre == Genre::Document)
        return hasSettings && extensionOf(source.name()) == "txt" && jobfile::formatOf(source) == JobFormat::EnvFile;
    const bool isMakefile = hasText(lower(baseName(source.name())), "makefile") || extensionOf(source.name()) == "mk";
    return genre == Genre::Other && !isMakefile && (hasSettings || markOfJob(source, false)) &&
           (jobfile::formatOf(source) != JobFormat::Shell || foundIn(source.text(), shellLine));
}

// Parsing is slow, and most YAML and JSON is data.
bool isOnlyData(const Source& source) {
    static const RE2 key(R"((?m)\bkind["']?\s*:|^["']?services["']?\s*:)", RE2::Latin1);
    return isOneOf(extensionOf(source.name()), "yaml yml json") && !foundIn(source.text(), key);
}

// Empty if a reader is to say.
std::string whyNotRead(const Source& source, Genre genre, bool hasSettings, bool isPatch) {
    if (isHelmTemplate(source.name(), source.text()))
        return "it is a Helm template; check the output of `helm template`";
    if (isPatch)
        return "it is a Kustomize patch; check the output of `kustomize build`";
    if (genre == Genre::Job)
        return isOnlyData(source) ? "it is no Kubernetes or Compose file; check the job that is made from it" : "";
    if (readsAsJob(source, genre, hasSettings))
        return {};
    return genre == Genre::Template   ? "it is a template; check what is made from it"
           : genre == Genre::Program  ? "it is a program, which Weft does not read"
           : genre == Genre::Document ? "it is a document or a record"
                                      : "it is in no format that Weft reads";
}

struct OpenedText {
    std::string text;
    bool isBinary = false;
};

// Of a binary file only the first block is read, and of a long one only enough to know that.
Result<OpenedText> openText(const std::string& name, Genre genre) {
    OpenedText opened;
    const std::size_t most = genre == Genre::Document ? jobfile::largestFile : mostBytesSearched;
    const auto take = [&](std::string_view block) {
        opened.isBinary = opened.text.empty() && hasText(block, {"\0", 1}) && utf16Mark(block).empty() &&
                          genre != Genre::Job && !startsAsShellScript(block);
        return !opened.isBinary && opened.text.append(block).size() <= most;
    };
    return readBlocks(name, take).map([&](Unpacking) { return std::move(opened); });
}

} // namespace

SortedFile sortFile(const std::string& name, const FileTexts::Map& texts, bool isPatch) {
    Genre genre = genreOf(name);
    auto opened = texts.contains(name) ? OpenedText{texts.at(name)} : openText(name, genre);
    if (!opened)
        return {.name = name,
                .whyNoJob = opened.error().message,
                .stakes = {{Input::Fate::NotUnderstood, {.file = name, .line = 1, .column = 1}, "the file"}}};
    if (opened->isBinary)
        return {.name = name, .whyNoJob = "it is not text"};

    const Source source(name, utf16Mark(opened->text).empty() ? opened->text : decode(opened->text));
    const bool isScript = startsAsShellScript(source.text());
    if (isScript && (genre == Genre::Other || extensionOf(name) == "txt"))
        genre = Genre::Job;
    else if (genre == Genre::Other && source.text().starts_with("#!") && hasText(source.lines().front(), "python"))
        genre = Genre::Program;
    else if (!isScript && isWeftsRecord(source.text()))
        genre = Genre::Document;
    SortedFile file{.name = name, .stakes = settingsIn(source, genre)};
    file.whyNoJob = opened->text.size() > jobfile::largestFile
                        ? fmt::format("it is larger than the limit of {} MiB", jobfile::largestFile / mebibyte)
                        : whyNotRead(source, genre, !file.stakes.empty(), isPatch);
    file.mayBeJob = file.whyNoJob.empty();
    if (genre == Genre::Document && !file.mayBeJob) {
        file.whyNoJob += file.stakes.empty() ? "" : ", which names fabric settings and makes none";
        file.stakes.clear();
    } else if (file.stakes.empty() && genre != Genre::Program) {
        if (auto mark = markOfJob(source, isScript || isOneOf(extensionOf(name), "sh bash sbatch slurm")))
            file.stakes.push_back(std::move(*mark));
    }
    if (file.mayBeJob || (!file.stakes.empty() && opened->text.size() <= jobfile::largestFile))
        file.text = std::move(opened->text);
    return file;
}

Names patchesAmong(const Names& files) {
    Names patches;
    for (const std::string& file : files) {
        if (!isOneOf(baseName(file), "kustomization.yaml kustomization.yml Kustomization"))
            continue;
        std::ignore = reportingMistakes([&] {
            const YamlFile yaml(readText(file, mebibyte).value_or(""), file);
            for (const char* key : {"patches", "patchesStrategicMerge", "patchesJson6902"})
                for (const YAML::Node& entry : yaml.list(yaml.root()[key]))
                    if (const YAML::Node path = entry.IsMap() ? entry["path"] : entry; path && path.IsScalar())
                        patches.push_back((fs::path(file).parent_path() / path.Scalar()).lexically_normal());
            return true;
        });
    }
    return patches;
}

bool concernsFabric(const Job& job) {
    const auto isFabrics = [](const Setting& setting) {
        const std::string& name = setting.name;
        return jobfile::isFabricVariable(name) ||
               (jobfile::isFabricName(upper(name)) && !findVariable(name) && didYouMean(name));
    };
    const auto isGpu = [](const auto& resource) { return hasText(resource.first, "gpu"); };
    // Compose's reader has left out the other services itself.
    return job.format == JobFormat::Compose || job.scheduler == Scheduler::Slurm || job.gpusPerNode > 0 ||
           std::ranges::any_of(job.invocations, programOf) ||
           (job.launcher != Launcher::None && (job.launcher != Launcher::Other || job.nodeCount)) ||
           (job.container && (std::ranges::any_of(job.container->resources, isGpu) ||
                              job.container->hasImexChannel == true || !job.container->unreadClaims.empty())) ||
           std::ranges::any_of(job.settings, isFabrics);
}

} // namespace weft
