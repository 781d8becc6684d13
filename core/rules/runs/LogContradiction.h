#pragma once

#include "rules/LoggedRun.h"

// What the log shows outranks what was predicted.
namespace weft::logs {

class Contradictions {
public:
    // After the prediction has been compared with the run.
    explicit Contradictions(const LoggedRun& logged);

    // Takes from a predicted finding the hosts whose lines contradict it. False when nothing is left of it.
    bool spare(Finding& finding) const;
    // Whether the manner of a failure leaves room for a predicted cause of it.
    bool allow(const Finding& cause, const Finding& failure) const;

private:
    struct Host {
        std::set<std::string> mispredicted; // as `Comparison::what`
        std::set<std::string> devices;      // that any of its ranks took
        std::set<std::string> failedDevices;
        bool listsDevices = false;
    };

    bool contradicts(const Host& host, const Finding& finding) const;

    std::map<std::string, Host, std::less<>> m_hosts;
    bool m_gidsAreRoutable = false;
    bool m_mtusAgree = false;
    bool m_mayFailByMtu = true;
    bool m_mayFailByAcs = true;
};

} // namespace weft::logs
