#include "jobfile/Launches.h"

#include <utility>

namespace weft::jobfile {
namespace {

using OrderedSettings = std::multimap<int, Setting>;

// A value that holds the inherited one between colons extends it.
std::vector<Setting> settingsOf(const Sources& sources, const Assignment& assignment) {
    Setting setting{.name = assignment.name,
                    .operation = assignment.value ? Operation::Set : Operation::Unset,
                    .value = assignment.value ? assignment.value->known() : std::nullopt,
                    .layer = assignment.layer,
                    .nodes = assignment.nodes,
                    .nameSpan = sources.span(assignment.namePlace),
                    .valueSpan = sources.span(assignment.valuePlace)};
    const auto old = assignment.value ? assignment.value->find(inheritedValue(assignment.name)) : std::nullopt;
    if (!old)
        return {setting};
    std::vector<Setting> settings;
    const auto extend = [&](Operation operation, const Traced& side, bool isSeparated) {
        if (side.trimmed(":").empty())
            return;
        setting.operation = operation;
        setting.value = isSeparated ? side.trimmed(":").known() : std::nullopt;
        settings.push_back(setting);
    };
    const Traced before = assignment.value->slice(0, *old);
    const Traced after = assignment.value->slice(*old + 1);
    extend(Operation::Prepend, before, before.chars().ends_with(':'));
    extend(Operation::Append, after, after.chars().starts_with(':'));
    return settings;
}

void addSettings(OrderedSettings& all, const Sources& sources, const Assignment& assignment, Reach reach,
                 std::string_view why) {
    if (!assignment.value && reach != Reach::EveryRank)
        return;
    for (Setting& setting : settingsOf(sources, assignment)) {
        setting.reach = reach;
        setting.whyNotReached = why;
        all.emplace(assignment.order, std::move(setting));
    }
}

Input unreadScript(const Setting& script) {
    const std::string path = lower(script.value.value_or(""));
    const bool onlySetsUpShell = !hasText(path, "ccl") && hasAnyOf(path, "activate conda /init/ profile bashrc");
    return {onlySetsUpShell ? Input::Fate::Harmless : Input::Fate::NotGiven, script.nameSpan, script.value.value_or(""),
            onlySetsUpShell ? "it sets up a shell or Python"
                            : quote(script.value.value_or("")) + " was not read, and may set anything"};
}

bool isSetting(const Variable& variable) { return !variable.isGiven && !variable.elements; }

} // namespace

bool isFabricName(std::string_view name) {
    return hasText(name, "CCL") || startsWithAnyOf(name, "UCX_ FI_ SHARP_ GLOO_");
}

void LaunchLog::record(const State& state, Confidence confidence) {
    if (isPaused || (isAside && confidence <= Confidence::Program))
        return;
    ++m_count;
    m_lateExports.clear();
    Launch launch{state, confidence, nextOrder()};
    for (const auto& [name, variable] : state.variables) {
        const bool isFabric = isFabricName(name) && !variable->isGiven;
        for (const Assignment& assignment : variable->assignments) {
            if (isFabric && !(variable->reach == Reach::NotExported && m_used.contains(assignment.namePlace)))
                launch.fabricSettings.emplace(assignment.namePlace, name,
                                              assignment.value ? assignment.value->chars() : "");
        }
    }
    const auto givesWayTo = [](const Launch& weaker, const Launch& other) {
        if (weaker.confidence == Confidence::Faint && other.confidence > Confidence::Program)
            return true;
        const auto isPassedOn = [&](const auto& setting) {
            return other.state.variables.contains(std::get<1>(setting));
        };
        if (weaker.confidence <= Confidence::Program && weaker.order < other.order
                ? !std::ranges::all_of(weaker.fabricSettings, isPassedOn)
                : !std::ranges::includes(other.fabricSettings, weaker.fabricSettings))
            return false;
        if (weaker.confidence == Confidence::Certain)
            return other.confidence == Confidence::Certain && isSameLaunch(weaker, other) &&
                   weaker.state.placement.nodeCount.value_or(INT32_MAX) <=
                       other.state.placement.nodeCount.value_or(INT32_MAX);
        // A step that runs before any setting is made only prepares the job.
        const bool prepares = weaker.fabricSettings.empty() && !other.fabricSettings.empty();
        return weaker.confidence <= other.confidence || prepares;
    };
    std::erase_if(m_launches, [&](const Launch& earlier) { return givesWayTo(earlier, launch); });
    if (m_launches.size() < mostLaunches &&
        std::ranges::none_of(m_launches, [&](const Launch& earlier) { return givesWayTo(launch, earlier); }))
        m_launches.push_back(std::move(launch));
}

bool LaunchLog::isSameLaunch(const Launch& a, const Launch& b) {
    const auto sameReach = [&](const auto& entry) {
        return !isFabricName(entry.first) ||
               (entry.second->reach == Reach::EveryRank) == (b.state.find(entry.first) != nullptr);
    };
    return a.fabricSettings == b.fabricSettings && a.state.placement.container == b.state.placement.container &&
           std::ranges::all_of(a.state.variables, sameReach);
}

bool LaunchLog::hasProgram() const {
    return std::ranges::any_of(m_launches, [](const Launch& l) { return l.confidence > Confidence::Faint; });
}

void LaunchLog::noteExport(const Assignment& assignment) {
    if (!isPaused)
        m_lateExports.insert_or_assign(assignment.name, assignment);
}

void LaunchLog::noteWriting(const Traced& text) {
    if (hasAnyOf(text.chars(), "ccl.conf .deepspeed_env"))
        m_unread.try_emplace("the job writes or mounts a file of settings, which was not read; check it by itself",
                             text.extent());
}

void LaunchLog::noteMorePrograms(const Field& launcher) {
    m_unread.try_emplace(printable(baseName(launcher.chars())) +
                             " starts several programs, and only the first one's settings were read",
                         launcher.place());
}

Job LaunchLog::jobOf(const Sources& sources, const Launch& launch) const {
    OrderedSettings settings;
    for (const auto& [name, variable] : launch.state.variables) {
        const bool isLocal = variable->reach == Reach::EveryRank && !variable->exported && !variable->isUnset();
        const Reach reach = isLocal ? Reach::NotExported : variable->reach;
        for (const Assignment& assignment : variable->assignments)
            if (isSetting(*variable) && !(reach == Reach::NotExported && m_used.contains(assignment.namePlace)))
                addSettings(settings, sources, assignment, reach, isLocal ? notExported : variable->whyNotReached);
    }
    for (const Assignment& script : launch.state.unreadScripts)
        settings.emplace(script.order, Setting{.operation = Operation::Source,
                                               .value = script.value->known(),
                                               .nodes = script.nodes,
                                               .nameSpan = sources.span(script.namePlace),
                                               .valueSpan = sources.span(script.namePlace)});
    for (const auto& [name, late] : m_lateExports)
        if (late.order > launch.order)
            addSettings(settings, sources, late, Reach::AfterLaunch, "it is set after the command that starts the job");

    for (const auto& [name, stray] : m_strays)
        if (!launch.state.find(name))
            addSettings(settings, sources, stray, Reach::NotExported, cutOff);

    const Placement& placement = launch.state.placement;
    Job job{.scheduler = placement.scheduler,
            .launcher = placement.launcher,
            .launch = sources.span(placement.launch),
            .nodeCount = placement.nodeCount,
            .excludedNodes = placement.excludedNodes,
            .gpusPerNode = placement.gpusPerNode,
            .container = placement.container,
            .limits = placement.limits};
    // With fewer names than nodes, the scheduler picks the rest.
    if (std::cmp_greater_equal(placement.nodes.size(), placement.nodeCount.value_or(0)))
        job.nodes = placement.nodes;
    if (placement.clashingAllocation)
        job.syntaxIssues.push_back({SyntaxIssue::Kind::NodeCountClash, std::to_string(*placement.clashingAllocation),
                                    std::to_string(placement.nodeCount.value_or(0)), job.launch});
    for (const auto& [reason, place] : m_unread)
        job.inputs.push_back({Input::Fate::NotGiven, sources.span(place), sources.written(place), reason});
    for (auto& [order, setting] : settings) {
        const auto read = m_hasDefault.find(setting.name);
        setting.isDefault = read != m_hasDefault.end() && read->second;
        if (setting.operation == Operation::Source)
            job.inputs.push_back(unreadScript(setting));
        job.settings.push_back(std::move(setting));
    }
    job.programs.assign(m_programs.begin(), m_programs.end());
    for (const auto& [name, hasDefault] : m_hasDefault)
        job.variablesUsed.push_back(name);
    Texts texts;
    for (const FileId file : m_scripts) {
        texts[sources[file].name()] = sources[file].text();
        if (auto issue = carriageReturnIn(sources[file]))
            job.syntaxIssues.push_back(std::move(*issue));
    }
    job.texts = std::move(texts);
    return job;
}

std::vector<Job> LaunchLog::jobs(const Sources& sources, const State& last) const {
    // Exports after an unknown tool or script are more likely the point of the file than a mistake.
    const auto isOnlyHelper = [&](const Launch& launch) {
        const auto& unread = launch.state.unreadScripts;
        const bool isScript = !unread.empty() && unread.back().namePlace == launch.state.placement.launch;
        return (launch.confidence == Confidence::Faint || isScript) && !m_lateExports.empty();
    };
    if (std::ranges::all_of(m_launches, isOnlyHelper))
        return {jobOf(sources, {last, Confidence::Faint, m_order})};
    std::vector<Job> jobs;
    for (const Launch& launch : m_launches) {
        jobs.push_back(jobOf(sources, launch));
        if (m_launches.size() > 1)
            jobs.back().name = "launch " + std::to_string(jobs.size());
    }
    return jobs;
}

} // namespace weft::jobfile
