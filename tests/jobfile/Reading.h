#pragma once

#include "jobfile/JobFile.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <fmt/format.h>

namespace weft::test {

inline Job jobIn(const std::string& text, const std::string& file = "job.sh") {
    const std::vector<Job> jobs = must(readJobs(text, file));
    if (jobs.size() != 1)
        throw std::runtime_error("read " + std::to_string(jobs.size()) + " jobs");
    return jobs.front();
}

// "value", "?", "unset", "prepend value", "not exported", "not forwarded", "too late" or "none".
inline std::string fate(const Job& job, std::string_view name, std::string_view node = "gpu01") {
    std::string result = "none";
    for (const Setting& setting : job.settings) {
        if (setting.name != name || !setting.nodes.admits(node))
            continue;
        constexpr const char* lost[] = {"", "not exported", "not forwarded", "too late"};
        result = setting.reach != Reach::EveryRank       ? lost[static_cast<int>(setting.reach)]
                 : setting.operation == Operation::Unset ? "unset"
                 : setting.operation == Operation::Set
                     ? setting.value.value_or("?")
                     : std::string(nameOf(setting.operation)) + " " + setting.value.value_or("?");
    }
    return result;
}

inline std::string fateOfA(const std::string& script) { return fate(jobIn(script), "NCCL_A"); }

inline std::string writtenAt(const Job& job, const Span& span) {
    return job.texts.at(span.file).substr(span.offset, span.length);
}

inline Names unreadIn(const Job& job) {
    Names paths;
    for (const Setting& setting : job.settings)
        if (setting.operation == Operation::Source)
            paths.push_back(setting.value.value_or("?"));
    return paths;
}

inline std::string refusalOf(const std::string& text, const std::string& file = "job.sh") {
    const auto jobs = readJobs(text, file);
    return jobs ? "accepted" : jobs.error().text();
}

} // namespace weft::test
