#include "profile/Plan.h"

#include "base/Files.h"
#include "base/Shell.h"
#include "base/Words.h"
#include "base/YamlFile.h"
#include "base/YamlText.h"
#include "catalog/Secrets.h"
#include "profile/ProfileSpec.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft {
namespace {

constexpr int planVersion = 1;

bool hasProfileFile(const Plan& plan) { return hasText(plan.profile, "/") || hasText(plan.profile, "."); }

} // namespace

Names dropOtherVariables(Plan& plan) {
    Names kept;
    Names dropped;
    std::string& list = plan.answers["set"];
    for (const std::string& assignment : readWords(list).value_or(Names())) {
        const std::string name = assignment.substr(0, assignment.find('='));
        (mayShowValueOf(name) ? kept : dropped).push_back(mayShowValueOf(name) ? assignment : name);
    }
    if (!dropped.empty())
        list = shellWords(kept);
    if (list.empty())
        plan.answers.erase("set");
    return dropped;
}

std::string planText(const Plan& plan) {
    std::string text = fmt::format("# weft export --plan THIS_FILE --cluster SNAPSHOT\n"
                                   "format: weft-plan\nversion: {}\ntarget: {}\n",
                                   planVersion, yamlScalar(plan.target));
    if (!plan.profile.empty())
        text += fmt::format("profile: {}\n", yamlScalar(plan.profile));
    if (!plan.answers.empty())
        text += "answers:\n";
    for (const auto& [id, answer] : plan.answers)
        text += fmt::format("  {}: {}\n", yamlScalar(id), yamlQuoted(answer));
    return text;
}

Result<Plan> readPlan(std::string_view text, const std::string& file) {
    return reportingMistakes([&] {
        const YamlFile yaml(text, file);
        const YAML::Node& root = yaml.root();
        if (!root["format"] || yaml.text(root["format"]) != "weft-plan")
            yaml.reject(root, "not a plan: it lacks `format: weft-plan`");
        const std::string version = yaml.require(root, "version");
        if (yaml.number(root["version"]) > planVersion)
            yaml.reject(root["version"],
                        fmt::format("the plan is of version {}, and this Weft reads up to {}", version, planVersion));
        yaml.allowKeys(root, {"format", "version", "target", "profile", "answers"});
        Plan plan{.target = yaml.require(root, "target")};
        yaml.oneOf(root["target"], targetIds());
        yaml.read(root, "profile", plan.profile);
        for (const auto& [id, answer] : yaml.entries(root["answers"]))
            plan.answers[id] = yaml.text(answer);
        return plan;
    });
}

Result<Plan> loadPlan(const std::string& path) {
    auto plan = readText(path, mebibyte).and_then([&](const std::string& text) { return readPlan(text, path); });
    if (plan && hasProfileFile(*plan)) {
        const auto beside = std::filesystem::path(path).parent_path() / plan->profile;
        if (std::error_code ignored; std::filesystem::is_regular_file(beside, ignored))
            plan->profile = beside;
    }
    return plan;
}

Result<Written> savePlan(Plan plan, const std::string& path) {
    std::error_code error;
    const auto folder = std::filesystem::absolute(path, error).parent_path();
    if (const auto relative = std::filesystem::relative(plan.profile, folder, error); hasProfileFile(plan) && !error)
        plan.profile = relative;
    return writeFile(path, sealed(planText(plan), Product::Plan));
}

} // namespace weft
