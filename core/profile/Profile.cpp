#include "profile/Profile.h"

#include "catalog/Families.h"
#include "profile/Plan.h"
#include "profile/SpecReader.h"

#include <filesystem>

namespace weft {
namespace {

Names profileIds() {
    Names ids = builtInProfileIds();
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(userProfileFolder(), ignored)) {
        const std::string id = entry.path().stem();
        if (contains(Names{".yaml", ".yml"}, entry.path().extension().string()) && !hasText(id, "."))
            ids.push_back(id);
    }
    sortUnique(ids);
    return ids;
}

} // namespace

std::span<const std::string_view> spellings(FabricKind) {
    static constexpr std::string_view names[] = {"infiniband", "roce", "slingshot", "efa", "tcp", "single-node"};
    return names;
}

std::span<const std::string_view> targetIds() {
    static constexpr std::string_view ids[] = {"env",         "nccl-conf",      "slurm",      "docker", "pod",
                                               "indexed-job", "mpijob",         "pytorchjob", "jobset", "trainjob",
                                               "lws",         "prefill-decode", "healthcheck"};
    return ids;
}

std::string_view nameOf(Step step) {
    constexpr std::string_view names[] = {"Fabric", "Job", "Placement", "Tuning"};
    return names[static_cast<std::size_t>(step)];
}

const QuestionRule* ProfileSpec::question(std::string_view id) const {
    const auto found = std::ranges::find_if(questions, [id](const auto& rule) { return rule.question.id == id; });
    return found == questions.end() ? nullptr : &*found;
}

Result<Profile> loadProfile(const std::string& idOrFile) {
    const auto source = findProfileSource(idOrFile);
    auto spec = source.and_then([](const ProfileSource& found) { return readSpec(found); });
    if (!spec)
        return fail(spec.error());
    Profile profile{
        .id = std::filesystem::path(source->file).stem(),
        .title = spec->title,
        .summary = spec->summary,
        .file = source->builtIn ? "" : source->file,
    };
    if (profile.title.empty())
        profile.title = profile.id;
    for (const std::string_view target : targetIds())
        if (!contains(spec->without, target))
            profile.targets.emplace_back(target);
    profile.spec = std::make_shared<const ProfileSpec>(std::move(*spec));
    profile.source = std::make_shared<const ProfileSource>(*source);
    return profile;
}

Result<Profile> profileOnMachine(Profile profile, const Family& machine) {
    if (machine.job.empty() && machine.rails.names.empty())
        return profile;
    return readSpec(*profile.source, &machine).map([&profile](ProfileSpec spec) {
        profile.spec = std::make_shared<const ProfileSpec>(std::move(spec));
        return std::move(profile);
    });
}

bool mayAsk(const Profile& profile, std::string_view question) {
    return profile.spec->question(question) || std::ranges::any_of(families(), [&](const Family& machine) {
               const auto combined = profileOnMachine(profile, machine);
               return combined && combined->spec->question(question);
           });
}

Plan planWithin(Plan plan, const Profile& profile) {
    std::erase_if(plan.answers, [&profile](const auto& answer) { return !profile.spec->question(answer.first); });
    return plan;
}

Result<std::vector<Profile>> allProfiles() {
    std::vector<Profile> profiles;
    for (const std::string& id : profileIds()) {
        auto profile = loadProfile(id);
        if (!profile)
            return fail(profile.error());
        profiles.push_back(std::move(*profile));
    }
    return profiles;
}

} // namespace weft
