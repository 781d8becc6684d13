#include "jobfile/Launches.h"

#include "catalog/Programs.h"
#include "catalog/Secrets.h"

#include <fmt/format.h>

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

// Each goes before the unknown value, which is the one that counts.
void addPossibleValues(OrderedSettings& all, const Sources& sources, const Variable& variable) {
    for (const Assignment& assignment : variable.possible) {
        Setting setting = settingsOf(sources, assignment).front();
        setting.reason = "Whether the ranks get this value is decided when the job runs.";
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

// It goes first where the variable is also set in earnest, so that Job::setting() finds the one that counts.
void addStray(Job& job, const Sources& sources, const Stray& stray) {
    const bool isSetToo = job.setting(stray.assignment.name) != nullptr;
    for (Setting& setting : settingsOf(sources, stray.assignment)) {
        setting.reach = stray.reach;
        setting.whyNotReached = stray.why;
        job.settings.insert(isSetToo ? job.settings.begin() : job.settings.end(), std::move(setting));
    }
}

} // namespace

void LaunchLog::record(const State& state, Confidence confidence, const std::string& program) {
    trails.noteInherited(state, program);
    if (isPaused || (isAside && confidence <= Confidence::Program))
        return;
    ++m_count;
    m_lateExports.clear();
    Launch launch{state, confidence, nextOrder(), task};
    for (const auto& [name, variable] : state.variables) {
        const bool isFabric = isFabricName(name) && !variable->isGiven;
        for (const Assignment& assignment : variable->assignments) {
            if (isFabric && !(variable->reach == Reach::NotExported && m_used.contains(assignment.namePlace)))
                launch.fabricSettings.emplace(assignment.namePlace, name,
                                              assignment.value ? assignment.value->chars() : "");
        }
    }
    const auto givesWayTo = [this](const Launch& weaker, const Launch& other) {
        if (isRayUnder(weaker, other))
            return true;
        if (weaker.confidence == Confidence::Faint && other.confidence > Confidence::Program)
            return true;
        const auto isPassedOn = [&](const auto& setting) {
            return other.state.variables.contains(std::get<1>(setting));
        };
        const bool mayPrepare = weaker.confidence == Confidence::Faint ||
                                (weaker.confidence == Confidence::Program && other.confidence > Confidence::Program);
        if (mayPrepare && weaker.order < other.order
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
    std::erase_if(m_launches, [&](const Launch& earlier) {
        const bool isReplaced = givesWayTo(earlier, launch);
        if (isReplaced)
            launch.standFor(earlier);
        if (isRayUnder(earlier, launch))
            for (const auto& [place, name, value] : earlier.fabricSettings)
                trails.notePassedOn(place, name);
        return isReplaced;
    });
    if (const auto kept = std::ranges::find_if(m_launches, [&](const Launch& one) { return givesWayTo(launch, one); });
        kept != m_launches.end())
        return kept->standFor(launch);
    if (m_launches.size() < mostLaunches)
        m_launches.push_back(std::move(launch));
    else
        m_pastLimit.insert(state.placement.launch ? state.placement.launch : m_launches.back().state.placement.launch);
}

// An unknown program that no launcher starts, beside one that is surer to be the job, is a helper.
void LaunchLog::Launch::standFor(const Launch& other) {
    auto& own = state.placement.ranks.invocations;
    for (const auto& invocation : other.state.placement.ranks.invocations) {
        const bool counts = other.confidence >= std::min(confidence, Confidence::Launched) || programOf(*invocation);
        const auto isSame = [&](const auto& one) { return *one == *invocation; };
        if (counts && own.size() < mostInvocations && std::ranges::none_of(own, isSame))
            own.insert(own.begin(), invocation);
    }
}

// A program that runs on Ray is judged with what `ray start` had.
bool LaunchLog::isRayUnder(const Launch& start, const Launch& program) const {
    const auto isCluster = [](const auto& invocation) { return invocation->isLauncher || holdsCluster(*invocation); };
    const auto isInherited = [this](const auto& setting) {
        const Variable* variable = ray->find(std::get<1>(setting));
        return variable && std::ranges::count(variable->assignments, std::get<0>(setting), &Assignment::namePlace) > 0;
    };
    return program.state.placement.runsOnRay && start.order < program.order &&
           start.confidence == Confidence::Certain && ray &&
           std::ranges::all_of(start.state.placement.ranks.invocations, isCluster) &&
           std::ranges::all_of(start.fabricSettings, isInherited);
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

void LaunchLog::noteStray(Assignment assignment, Reach reach, std::string_view why) {
    const Place place = assignment.namePlace;
    if (m_strays.size() < mostIssues)
        m_strays.try_emplace(place, Stray{std::move(assignment), reach, std::string(why)});
}

void LaunchLog::noteIssue(SyntaxIssue issue) {
    const std::tuple key(issue.where.file, issue.where.offset, issue.kind);
    if (m_issues.size() < mostIssues)
        m_issues.insert({key, std::move(issue)});
}

void LaunchLog::noteWriting(const Traced& text) {
    if (!m_writesSettings && hasAnyOf(text.chars(), "ccl.conf .deepspeed_env"))
        m_writesSettings = text.extent();
}

void LaunchLog::noteSubmission(const State& state, Place place, std::string_view program) {
    const auto isExportedSetting = [](const auto& entry) {
        const Variable& variable = *entry.second;
        return variable.exported && variable.reach == Reach::EveryRank && isFabricVariable(entry.first);
    };
    if (std::ranges::any_of(state.variables, isExportedSetting))
        m_submission = {place, std::string(program), nextOrder()};
}

void LaunchLog::notePrinted(const Traced& text) {
    for (const Mention& mention : mentionsIn(text.chars()))
        if (mention.isAssigned)
            m_printed.insert(text.extent(mention.offset, mention.offset + mention.name.size()));
}

// A script that starts no ranks itself is there for what it submits or prints.
void LaunchLog::listWhatLeaves(Ledger& ledger, const std::vector<Job>& jobs) const {
    const auto isTheJob = [&](const Launch& launch) {
        return launch.confidence > Confidence::Program ||
               (launch.confidence == Confidence::Program && launch.order > m_submission->order);
    };
    if (m_submission && std::ranges::none_of(m_launches, isTheJob))
        ledger.notePart(m_submission->place, Input::Fate::NotUnderstood,
                        "what " + quote(m_submission->program) + " starts",
                        "it has an environment of its own, and Weft saw no rank get what is exported here");
    const auto isFabric = [](const Setting& setting) { return isFabricVariable(setting.name); };
    if (hasProgram() || std::ranges::any_of(jobs.front().settings, isFabric))
        return;
    for (const Place place : m_printed)
        ledger.note(place, Account::Lost, "it is printed by a script that starts nothing, perhaps for another to set");
}

Job LaunchLog::jobOf(const Sources& sources, const Launch& launch) const {
    OrderedSettings settings;
    for (const auto& [name, variable] : launch.state.variables) {
        const bool isLocal = variable->reach == Reach::EveryRank && !variable->exported && !variable->isUnset();
        const Reach reach = isLocal ? Reach::NotExported : variable->reach;
        if (reach == Reach::EveryRank && isSetting(*variable))
            addPossibleValues(settings, sources, *variable);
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

    const Placement& placement = launch.state.placement;
    Job job{.scheduler = placement.scheduler,
            .launcher = placement.launcher,
            .launch = sources.span(placement.launch),
            .nodeCount = placement.nodeCount,
            .nodesMayBeCopies = placement.nodesMayBeCopies,
            .excludedNodes = placement.excludedNodes,
            .gpusPerNode = placement.gpusPerNode,
            .command = placement.ranks.command,
            .staysInNvlinkDomain = placement.staysInNvlinkDomain,
            .gpusDriven = placement.ranks.gpusDriven(placement.nodeCount),
            .container = placement.container,
            .limits = placement.limits};
    // With fewer names than nodes, the scheduler picks the rest.
    if (std::cmp_greater_equal(placement.nodes.size(), placement.nodeCount.value_or(0)))
        job.nodes = placement.nodes;
    if (placement.clashingAllocation)
        job.syntaxIssues.push_back({SyntaxIssue::Kind::NodeCountClash, std::to_string(*placement.clashingAllocation),
                                    std::to_string(placement.nodeCount.value_or(0)), job.launch});
    for (const auto& [key, issue] : m_issues)
        job.syntaxIssues.push_back(issue);
    if (job.launch)
        job.inputs.push_back({.where = job.launch, .what = withoutInnerArguments(sources.written(placement.launch))});
    if (m_writesSettings)
        job.inputs.push_back({Input::Fate::NotGiven, sources.span(*m_writesSettings), "a file of settings",
                              "the job writes or mounts a file of settings, which was not read; check it by itself"});
    for (auto& [order, setting] : settings) {
        const auto read = m_hasDefault.find(setting.name);
        setting.isDefault = read != m_hasDefault.end() && read->second;
        setting.isInherited = order < placement.launchOrder;
        if (setting.operation == Operation::Source)
            job.inputs.push_back(unreadScript(setting));
        job.settings.push_back(std::move(setting));
    }
    for (const auto& invocation : placement.ranks.invocations)
        job.invocations.push_back(*invocation);
    job.programs.assign(m_programs.begin(), m_programs.end());
    for (const auto& [name, hasDefault] : m_hasDefault)
        job.variablesUsed.push_back(name);
    for (const auto& [place, stray] : m_strays)
        addStray(job, sources, stray);
    return job;
}

std::vector<Job> LaunchLog::jobsOfLaunches(const Sources& sources, const State& last) const {
    // Exports after an unknown tool or script are more likely the point of the file than a mistake.
    const auto isOnlyHelper = [&](const Launch& launch) {
        const auto& unread = launch.state.unreadScripts;
        const bool isScript = !unread.empty() && unread.back().namePlace == launch.state.placement.launch;
        return (launch.confidence == Confidence::Faint || isScript) && !m_lateExports.empty();
    };
    if (std::ranges::all_of(m_launches, isOnlyHelper))
        return {jobOf(sources, {last, Confidence::Faint, m_order})};
    std::vector<Job> jobs;
    std::set<std::pair<std::string, int>> joined; // what follows in the same task comes later, and is another run
    for (const Launch& launch : m_launches) {
        Job& job = jobs.emplace_back(jobOf(sources, launch));
        if (m_launches.size() > 1)
            job.name = "launch " + std::to_string(jobs.size());
        const std::string& meeting = launch.state.placement.meeting;
        const std::string run = fmt::format("{} {}", launch.state.firstTask, meeting);
        if (!meeting.empty() && launch.state.firstTask != 0 && joined.emplace(run, launch.task).second)
            job.run = run;
    }
    return jobs;
}

std::vector<Job> LaunchLog::jobs(Sources& sources, const State& last, JobFormat format) const {
    std::vector<Job> jobs = jobsOfLaunches(sources, last);
    const std::vector<Stray> strays = trails.settle(sources, jobs, m_used, format);
    listWhatLeaves(sources.ledger(), jobs);
    Texts texts;
    for (const FileId file : m_files)
        texts[sources[file].name()] = sources[file].text();
    const FileTexts shared(std::move(texts));
    for (Job& job : jobs) {
        job.texts = shared;
        for (const Stray& stray : std::span(strays).first(std::min(strays.size(), mostIssues)))
            addStray(job, sources, stray);
    }
    for (const Place place : m_pastLimit)
        sources.ledger().notePart(place ? place : Place{1}, Input::Fate::NotUnderstood, "a launch",
                                  fmt::format("only {} different launches of one script are judged", mostLaunches));
    return jobs;
}

} // namespace weft::jobfile
