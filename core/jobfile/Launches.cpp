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

bool isSetting(const Variable& variable) { return !variable.isGiven && !variable.elements; }

} // namespace

bool isFabricName(std::string_view name) {
    return hasText(name, "CCL") || startsWithAnyOf(name, "UCX_ FI_ SHARP_ GLOO_");
}

void LaunchLog::record(const State& state, Confidence confidence) {
    if (isPaused)
        return;
    ++m_count;
    Launch launch{state, confidence, nextOrder()};
    for (const auto& [name, variable] : state.variables) {
        const bool isFabric = isFabricName(name);
        for (const Assignment& assignment : variable->assignments) {
            if (confidence > Confidence::Faint)
                m_inherited.insert(assignment.namePlace);
            if (isFabric)
                launch.fabricSettings.emplace_back(assignment.namePlace,
                                                   (assignment.value ? assignment.value->chars() : "") +
                                                       variable->whyNotReached);
        }
    }
    if (m_best.empty() || confidence > m_best.front().confidence) {
        m_best = {std::move(launch)};
    } else if (confidence == Confidence::Certain) {
        const auto alike = std::ranges::find_if(m_best, [&](const Launch& other) {
            return other.fabricSettings == launch.fabricSettings &&
                   other.state.placement.container == state.placement.container;
        });
        // Of launches that differ only in size, the largest has the most to go wrong.
        const auto size = [](const Launch& l) { return l.state.placement.nodeCount.value_or(INT32_MAX); };
        if (alike == m_best.end() && m_best.size() < mostLaunches)
            m_best.push_back(std::move(launch));
        else if (alike != m_best.end() && size(launch) > size(*alike))
            *alike = std::move(launch);
    } else if (confidence == m_best.front().confidence &&
               launch.fabricSettings.size() >= m_best.front().fabricSettings.size()) {
        m_best.front() = std::move(launch);
    }
}

std::vector<const Assignment*> LaunchLog::exportsAfter(const Launch& launch) const {
    std::vector<const Assignment*> late;
    for (const auto& [name, assignment] : m_exports)
        if (assignment.order > launch.order && !m_inherited.contains(assignment.namePlace))
            late.push_back(&assignment);
    return late;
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
    for (const Assignment* late : exportsAfter(launch))
        addSettings(settings, sources, *late, Reach::AfterLaunch, "it is set after the command that starts the job");

    const Placement& placement = launch.state.placement;
    Job job{.scheduler = placement.scheduler,
            .launcher = placement.launcher,
            .launch = sources.span(placement.launch),
            .nodeCount = placement.nodeCount,
            .excludedNodes = placement.excludedNodes,
            .gpusPerNode = placement.gpusPerNode,
            .container = placement.container,
            .memlockKib = placement.memlockKib};
    // With fewer names than nodes, the scheduler picks the rest.
    if (std::cmp_greater_equal(placement.nodes.size(), placement.nodeCount.value_or(0)))
        job.nodes = placement.nodes;
    for (auto& [order, setting] : settings)
        job.settings.push_back(std::move(setting));
    for (const FileId file : m_scripts) {
        job.texts[sources[file].name()] = sources[file].text();
        if (auto slip = carriageReturnIn(sources[file]))
            job.slips.push_back(std::move(*slip));
    }
    return job;
}

std::vector<Job> LaunchLog::jobs(const Sources& sources, const State& last) const {
    if (m_best.empty() || (!hasProgram() && !exportsAfter(m_best.front()).empty()))
        return {jobOf(sources, {last, Confidence::Faint, m_order})};
    std::vector<Job> jobs;
    for (const Launch& launch : m_best) {
        jobs.push_back(jobOf(sources, launch));
        if (m_best.size() > 1)
            jobs.back().name = "launch " + std::to_string(jobs.size());
    }
    return jobs;
}

} // namespace weft::jobfile
