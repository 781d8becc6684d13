#pragma once

#include "base/Tally.h"
#include "model/Finding.h"
#include "rules/PredictedJob.h"

// Pieces of findings that several rules share.
namespace weft {

// Where a variable's value is written; nothing when it is unset.
Span spanOf(const View& view, std::string_view name);
// NCCL stops for want of a network, and not before that, for want of an interface.
bool lacksNetwork(const Rank& rank);
// A NIC beside the rails, which the job does not name, and which its claim need not bring.
bool mayBeUnclaimed(const Rank& rank, const Nic& nic);
Span spanOf(const Setting& setting);

// The comment that suppresses `rule` at this place, if there is one.
const Suppression* suppressionAt(const Job& job, std::string_view rule, const Span& where);

Fix fixBySetting(const std::string& advice, const std::string& name, const std::string& value);
Fix fixByRemoving(const std::string& name);
// Settings and removals, spelt out after the advice.
Fix fixOfChanges(const std::string& advice, std::vector<Change> changes);
// NCCL_IB_HCA as exactly the compute rails.
std::optional<Fix> fixToRails(const PredictedJob& predicted);
// NCCL_SOCKET_IFNAME as the management interface.
std::optional<Fix> fixToManagementInterface(const PredictedJob& predicted);

std::vector<const NodeNics*> nodesOf(const PredictedJob& predicted);

// For a finding that is why a rank gets no RDMA: adds what then happens, which is TCP or a failed start.
Finding withLossOfRdma(Finding finding, const PredictedJob& predicted, const Rank& rank);
// The job itself asks NCCL for TCP.
bool turnsRdmaOff(const View& view);
// It does not, or another library has data for the fabric.
bool wantsRdma(const PredictedJob& predicted, const View& view);

// Keeps the result of a costly call whose arguments do not change within one rule.
template <class Make> class Lazy {
public:
    explicit Lazy(Make make) : m_make(std::move(make)) {}
    const auto& operator()() {
        if (!m_value)
            m_value.emplace(m_make());
        return *m_value;
    }

private:
    Make m_make;
    std::optional<std::invoke_result_t<Make>> m_value;
};

} // namespace weft
