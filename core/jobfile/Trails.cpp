#include "jobfile/Trails.h"

namespace weft::jobfile {
namespace {

const char* whyNothingInherits(JobFormat format) {
    if (format == JobFormat::Dockerfile)
        return "neither an ARG nor another command's variable is in the environment of the ranks";
    return "the command that starts the ranks does not inherit it, as when it is set in a subshell, for another "
           "command, or in a script that is run and not sourced";
}

} // namespace

void Trails::noteAssigned(const Assignment& assignment, const Variable* old) {
    if (!assignment.namePlace || !isFabricVariable(assignment.name))
        return;
    for (const Assignment& replaced : old ? std::span(old->assignments) : std::span<const Assignment>())
        if (const auto trail = m_trails.find({replaced.namePlace, replaced.name}); trail != m_trails.end())
            trail->second.isOverridden = true;
    m_trails[{assignment.namePlace, assignment.name}].assignment = assignment;
}

void Trails::noteInherited(const State& state, const std::string& program) {
    for (const auto& [name, variable] : state.variables) {
        if (!variable->exported || variable->reach != Reach::EveryRank || !isFabricName(name))
            continue;
        for (const Assignment& assignment : variable->assignments)
            if (const auto trail = m_trails.find({assignment.namePlace, name}); trail != m_trails.end())
                trail->second.heir = program;
    }
}

void Trails::notePassedOn(Place place, const std::string& name) {
    if (const auto trail = m_trails.find({place, name}); trail != m_trails.end())
        trail->second = {.assignment = trail->second.assignment, .isOverridden = true};
}

std::vector<Stray> Trails::settle(Sources& sources, const std::vector<Job>& jobs, const std::set<Place>& used,
                                  JobFormat format) const {
    std::set<std::pair<std::string_view, std::optional<std::string>>> values;
    std::set<std::pair<std::string_view, std::size_t>> places;
    for (const Job& job : jobs) {
        for (const Setting& setting : job.settings) {
            places.emplace(setting.nameSpan.file, setting.nameSpan.offset);
            if (setting.operation != Operation::Unset)
                values.emplace(setting.name, setting.value);
        }
    }
    std::vector<Stray> strays;
    for (const auto& [key, trail] : m_trails) {
        const Assignment& assignment = trail.assignment;
        const Place place = assignment.namePlace;
        const auto note = [&](Account account, std::string_view reason) {
            sources.ledger().note(place, account, reason, assignment.name);
        };
        if (places.contains({sources[place.file].name(), place.begin}))
            continue;
        if (!assignment.value)
            note(Account::Settled, "it only unsets the variable");
        else if (assignment.value->is(inheritedValue(assignment.name)))
            note(Account::Settled, "it keeps the value that it had");
        else if (assignment.value->isKnown() && values.contains({assignment.name, assignment.value->known()}))
            note(Account::Settled, "the same value is judged where it is set again");
        else if (values.contains({assignment.name, std::nullopt}))
            note(Account::Settled, "the value that the ranks get is listed as known only when the job runs");
        else if (!trail.heir.empty())
            note(Account::Lost, "only " + quote(trail.heir) + " gets it, and that command was not judged as a job");
        else if (trail.isOverridden)
            note(Account::Settled, "it is overridden");
        else if (used.contains(place))
            note(Account::Settled, "it only gives its value to something else");
        else if (assignment.layer == Layer::Image)
            note(Account::Lost, "it is in a stage that the last one is not built on");
        else
            strays.push_back({assignment, Reach::NotExported, whyNothingInherits(format)});
    }
    return strays;
}

} // namespace weft::jobfile
