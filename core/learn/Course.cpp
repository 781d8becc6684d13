#include "learn/Course.h"

#include "base/Embedded.h"
#include "base/Files.h"
#include "base/YamlFile.h"
#include "learn/Causes.h"
#include "learn/Grader.h"
#include "learn/LabReader.h"
#include "profile/SpecReader.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::learn {
namespace {

constexpr std::string_view builtInLabFolder = "resources/labs/";

// Empty when there is no home.
std::string userLabFolder() {
    const std::filesystem::path profiles = userProfileFolder();
    return profiles.empty() ? "" : profiles.parent_path() / "labs";
}

Result<Names> labFilesIn(const std::string& folder) {
    Names files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::filesystem::path& path = entry->path();
        if ((path.extension() == ".yaml" || path.extension() == ".yml") && !path.filename().string().starts_with('.'))
            files.push_back(path);
    }
    if (error)
        return fail("cannot read the folder of labs: " + error.message(), folder);
    sortUnique(files);
    return files;
}

Result<void> addLabFile(Course& course, const std::string& file) {
    auto lab = readFile(file, 4 * mebibyte).and_then([&](const std::string& text) { return readLab(text, file); });
    if (!lab)
        return fail(lab.error());
    if (const auto twin = std::ranges::find(course.labs, lab->id, &Lab::id); twin != course.labs.end()) {
        std::error_code ignored;
        if (!twin->isBuiltIn && std::filesystem::equivalent(twin->file, file, ignored))
            return {};
        return fail(fmt::format("{} is already the id of {}; rename this file", quote(lab->id),
                                twin->isBuiltIn ? "a built-in lab" : printable(twin->file)),
                    file);
    }
    return vetLab(*lab)
        .and_then([&] { return lab->causes.empty() ? makeUpCauses(*lab, course.labs) : Result<void>(); })
        .map([&] { course.labs.push_back(std::move(*lab)); });
}

void addLabFolder(Course& course, const std::string& folder, bool mayBeEmpty) {
    const auto files = labFilesIn(folder);
    if (!files)
        return course.problems.push_back(files.error());
    if (files->empty() && !mayBeEmpty)
        course.problems.push_back({"the folder holds no lab; each is a file whose name ends in .yaml", folder});
    for (const std::string& file : *files)
        if (const auto added = addLabFile(course, file); !added)
            course.problems.push_back(added.error());
}

LabHeading headingOf(const EmbeddedFile& file) {
    const YamlFile top(file.text.substr(0, file.text.find("\n\n")), std::string(file.path));
    LabHeading heading{idFromFileName(std::string(file.path)), top.require(top.root(), "title")};
    for (const char* key : {"rules", "log_rules", "related_rules"})
        for (const YAML::Node& id : top.list(top.root()[key]))
            heading.rules.push_back(top.text(id));
    return heading;
}

} // namespace

Result<const Lab*> Course::find(std::string_view name) const {
    if (const auto number = parseNumber<std::size_t>(name); number > 0U && number <= labs.size())
        return &labs[*number - 1];
    if (const auto found = std::ranges::find(labs, name, &Lab::id); found != labs.end())
        return &*found;
    const auto near = std::ranges::find_if(labs, [name](const Lab& lab) {
        return name.size() > 2 && name.size() < 100 && (hasText(lab.id, name) || editDistance(lab.id, name) <= 2);
    });
    return fail(fmt::format("there is no lab {}; {}", quote(name),
                            near == labs.end() ? "`weft learn` lists them" : "did you mean " + quote(near->id) + "?"));
}

Course loadCourse(const Names& folders) {
    Course course;
    for (const EmbeddedFile& file : embeddedUnder(builtInLabFolder)) {
        if (auto lab = readLab(file.text, std::string(file.path)))
            course.labs.emplace_back(std::move(*lab)).isBuiltIn = true;
        else
            course.problems.push_back(lab.error());
    }
    std::error_code ignored;
    if (std::filesystem::exists(userLabFolder(), ignored))
        addLabFolder(course, userLabFolder(), true);
    for (const std::string& folder : folders)
        addLabFolder(course, folder, false);
    return course;
}

const std::vector<LabHeading>& labHeadings() {
    static const std::vector<LabHeading> headings = [] {
        std::vector<LabHeading> all;
        std::ranges::transform(embeddedUnder(builtInLabFolder), std::back_inserter(all), headingOf);
        return all;
    }();
    return headings;
}

} // namespace weft::learn
