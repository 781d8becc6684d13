#pragma once

#include "rules/Diagnose.h"

// Which finding merely follows from which.
namespace weft {

// By `Rule::leadsTo` alone, wherever and whenever the two were found.
bool leadsTo(const Finding& cause, const Finding& effect);

// Both leave one finding for each cause; that of a log puts the first cause first.
std::vector<Finding> foldPredicted(std::vector<LogFinding> findings);
void foldLogged(std::vector<LogFinding>& logFindings);
void sortLogFindings(std::vector<LogFinding>& logFindings);

std::ptrdiff_t placeInTable(std::string_view rule);
bool ranOutOfRetries(const Finding& finding);

// Tests for `Lead`.
inline bool isOfSetting(const Finding& cause, const Finding&) { return !cause.variable.empty(); }
inline bool isOfHcaList(const Finding& cause, const Finding&) { return cause.variable == "NCCL_IB_HCA"; }
inline bool isOfIfname(const Finding& cause, const Finding&) { return cause.variable == "NCCL_SOCKET_IFNAME"; }
inline bool shareVariable(const Finding& cause, const Finding& effect) { return cause.variable == effect.variable; }
inline bool sharePort(const Finding& cause, const Finding& effect) {
    return std::ranges::find_first_of(cause.devices, effect.devices) != cause.devices.end();
}
inline bool maySharePort(const Finding& cause, const Finding& effect) {
    return effect.devices.empty() || sharePort(cause, effect);
}

} // namespace weft
